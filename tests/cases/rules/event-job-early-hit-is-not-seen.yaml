# A hit before an event job begins does not release the jobs after it.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  w: {wait_for: {file: {path: /x}}, timeout: 1h, after: a}
  z: {command: "true", after: w}
---
kind: Scenario
name: event-job-early-hit-is-not-seen
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: {takes: 1h}
steps:
  - {at: 2026-01-05 06:30, do: emit s.w}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 07:00 s.w failed
