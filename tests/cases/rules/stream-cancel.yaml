# Cancelling a stream run cancels its active jobs and starts no more.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
  r: {command: "true", after: "a:failed"}
---
kind: Job
name: f
command: "true"
after: "s:failed"
---
kind: Scenario
name: stream-cancel
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: {takes: 1h}
steps:
  - {at: 2026-01-05 06:30, do: cancel s}
expect:
  - 2026-01-05 06:00 s.a cancelled
  - 2026-01-05 06:30 f succeeded
