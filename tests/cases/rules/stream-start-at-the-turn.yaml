# A stream that starts at the turn finds yesterday's run expired.
kind: Stream
name: s
when: {at: 0:00}
overlap: skip
jobs:
  a: {command: "true"}
  b: {command: "true", after: "event:e"}
---
kind: Scenario
name: stream-start-at-the-turn
from: 2026-01-05 00:00
to: 2026-01-06 12:00
expect:
  - 2026-01-05 00:00 s.a succeeded
  - 2026-01-06 00:00 s.b unmet date=2026-01-05
  - 2026-01-06 00:00 s.a succeeded date=2026-01-06
