# A stream run with an active job at the turn stays open to the next turn, with its events.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 23:00}
jobs:
  q: {command: "true"}
  a: {command: "true"}
  b: {command: "true", after: "q and a and event:e"}
  c: {command: "true", after: "event:never"}
---
kind: Scenario
name: stream-active-carries-to-next-turn
from: 2026-01-05 00:00
to: 2026-01-08 00:00
outcomes:
  s.a: {takes: 2h}
steps:
  - {at: 2026-01-05 23:30, do: emit e}
  - {at: 2026-01-06 12:00, do: emit e}
expect:
  - 2026-01-05 23:00 s.q succeeded
  - 2026-01-05 23:00 s.a succeeded
  - 2026-01-06 12:00 s.b succeeded date=2026-01-05
  - 2026-01-07 00:00 s.c unmet date=2026-01-05
