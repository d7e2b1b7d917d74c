# A stream caught up after the turn runs, and waits until the next turn.
kind: Stream
name: u
when: {days: {weekdays: mon}, at: 22:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: "a and event:e"}
---
kind: Scenario
name: caught-up-stream-after-turn
from: 2026-01-05 00:00
to: 2026-01-08 00:00
steps:
  - {at: 2026-01-05 21:00, do: stop}
  - {at: 2026-01-06 02:00, do: start}
  - {at: 2026-01-06 05:00, do: emit e}
expect:
  - 2026-01-06 02:00 u.a succeeded date=2026-01-05
  - 2026-01-06 05:00 u.b succeeded date=2026-01-05
