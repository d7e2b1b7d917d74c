# A delay past the turn does not lose the event that opened the stream.
kind: Stream
name: u
delay: 2h
jobs:
  x: {command: "true", after: event:e}
---
kind: Scenario
name: self-opening-delay-across-the-turn
from: 2026-01-05 00:00
to: 2026-01-06 12:00
steps:
  - {at: 2026-01-05 23:00, do: emit e}
expect:
  - 2026-01-06 01:00 u.x succeeded date=2026-01-05
