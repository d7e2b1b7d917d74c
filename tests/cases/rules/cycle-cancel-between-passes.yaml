# A cancel between passes ends the cycle.
kind: Job
name: a
command: "true"
when: {at: 8:00}
cycle: {every: 10m, begin: 08:00, end: 09:00}
---
kind: Job
name: f
command: "true"
after: "a:failed"
---
kind: Scenario
name: cycle-cancel-between-passes
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:15, do: cancel a}
expect:
  - 2026-01-05 08:00 a succeeded
  - 2026-01-05 08:10 a succeeded
  - 2026-01-05 08:15 f succeeded
