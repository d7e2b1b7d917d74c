# A job marked failed no longer releases a sibling that still waits.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  slow: {command: "true"}
  b: {command: "true", after: a and slow}
  r: {command: "true", after: "a:failed"}
---
kind: Scenario
name: mark-failed-takes-back-success
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.slow: {takes: 1h}
steps:
  - {at: 2026-01-05 06:30, do: mark s.a failed}
only: [s.b, s.r]
expect:
  - 2026-01-05 06:30 s.r succeeded
