# A cause that ends after the turn does not use up the next date's run.
kind: Stream
name: up
when: {at: 23:00}
jobs:
  a: {command: "true"}
---
kind: Stream
name: u
jobs:
  x: {command: "true", after: up.a}
---
kind: Scenario
name: self-opening-after-a-late-night
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes: {up.a: [{takes: 2h}, {takes: 1m}]}
expect:
  - 2026-01-05 23:00 up.a succeeded
  - 2026-01-06 01:00 u.x succeeded date=2026-01-05
  - 2026-01-06 23:00 up.a succeeded
  - 2026-01-06 23:01 u.x succeeded date=2026-01-06
