# A job that waits out its delay or not_before keeps the run alive over the turn.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 23:00}
jobs:
  a: {command: "true", not_before: 26:00}
  b: {command: "true", after: a}
---
kind: Scenario
name: stream-delayed-job-is-active
from: 2026-01-05 00:00
to: 2026-01-07 00:00
expect:
  - 2026-01-06 02:00 s.a succeeded date=2026-01-05
  - 2026-01-06 02:01 s.b succeeded date=2026-01-05
