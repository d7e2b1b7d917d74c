# A job starts once in a stream run, however often its condition holds.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true"}
  c: {command: "true", after: a or b}
  d: {command: "true", after: "event:e"}
---
kind: Scenario
name: stream-job-starts-once
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.b: {takes: 1h}
steps:
  - {at: 2026-01-05 06:10, do: emit e}
  - {at: 2026-01-05 06:20, do: emit e}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 06:00 s.b succeeded
  - 2026-01-05 06:01 s.c succeeded
  - 2026-01-05 06:10 s.d succeeded
