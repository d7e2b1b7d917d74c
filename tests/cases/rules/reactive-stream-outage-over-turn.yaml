# A reactive stream met in an outage before the turn runs afterwards.
kind: Stream
name: u
after: "event:e"
jobs:
  a: {command: "true"}
---
kind: Scenario
name: reactive-stream-outage-over-turn
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 21:00, do: stop}
  - {at: 2026-01-05 22:00, do: emit e}
  - {at: 2026-01-06 02:00, do: start}
expect:
  - 2026-01-06 02:00 u.a succeeded date=2026-01-05
