# A step with a cycle releases the next step after its last pass.
kind: Stream
name: s
when: {at: 8:00}
jobs:
  a: {command: "true", cycle: {every: 10m, limit: 2}}
  b: {command: "true", after: a}
---
kind: Scenario
name: cycle-inside-a-stream
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 08:00 s.a succeeded
  - 2026-01-05 08:10 s.a succeeded
  - 2026-01-05 08:11 s.b succeeded
