# A join of a sibling and an outside event, met in an outage before the turn, runs.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 21:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: "a and event:e"}
---
kind: Scenario
name: scheduled-stream-outage-sibling-ends
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  s.a: {takes: 1h}
steps:
  - {at: 2026-01-05 21:10, do: emit e}
  - {at: 2026-01-05 21:30, do: stop}
  - {at: 2026-01-06 02:00, do: start}
expect:
  - 2026-01-05 21:00 s.a succeeded
  - 2026-01-06 02:00 s.b succeeded date=2026-01-05
