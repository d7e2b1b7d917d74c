# A hold stops further passes of a cycle.
kind: Job
name: a
command: "true"
when: {at: 8:00}
cycle: {every: 10m, begin: 08:00, end: 08:30}
---
kind: Scenario
name: cycle-held-between-passes
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:05, do: hold a}
expect:
  - 2026-01-05 08:00 a succeeded
