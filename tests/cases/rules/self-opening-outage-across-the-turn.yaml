# The events that opened a stream still count when it starts in the next period.
kind: Stream
name: u
jobs:
  x: {command: "true", after: event:e}
  y: {command: "true", after: event:f}
---
kind: Scenario
name: self-opening-outage-across-the-turn
from: 2026-01-05 00:00
to: 2026-01-06 12:00
steps:
  - {at: 2026-01-05 22:00, do: stop}
  - {at: 2026-01-05 23:00, do: emit e}
  - {at: 2026-01-05 23:30, do: emit f}
  - {at: 2026-01-06 02:00, do: start}
expect:
  - 2026-01-06 02:00 u.x succeeded date=2026-01-05
  - 2026-01-06 02:00 u.y succeeded date=2026-01-05
