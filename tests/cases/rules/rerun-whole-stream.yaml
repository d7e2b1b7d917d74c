# A rerun of a stream runs all its jobs for the same date.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Scenario
name: rerun-whole-stream
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-06 08:00, do: rerun s}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 06:01 s.b succeeded
  - 2026-01-06 08:00 s.a succeeded date=2026-01-05
  - 2026-01-06 08:01 s.b succeeded date=2026-01-05
