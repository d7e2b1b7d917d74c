# A cause that comes before the period turns opens the stream once.
{kind: Settings, period_begin: "06:00"}
---
{kind: Job, name: a, command: "true", when: {at: 1:00}}
---
kind: Stream
name: u
jobs:
  x: {command: "true", after: "job:a"}
---
kind: Scenario
name: self-opening-before-the-turn
from: 2026-01-05 00:00
to: 2026-01-06 12:00
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 01:01 u.x succeeded date=2026-01-05
  - 2026-01-06 01:00 a succeeded
  - 2026-01-06 01:01 u.x succeeded date=2026-01-06
