# A job that ends at the turn was active when the period turned.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 23:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: "a and event:e"}
---
kind: Scenario
name: stream-turn-before-ending
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  s.a: {takes: 1h}
steps:
  - {at: 2026-01-06 08:00, do: emit e}
expect:
  - 2026-01-05 23:00 s.a succeeded
  - 2026-01-06 08:00 s.b succeeded date=2026-01-05
