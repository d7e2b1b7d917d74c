# A cycle stopped by a failure does not block the next day's.
kind: Job
name: a
command: "true"
when: {at: 8:00}
cycle: {every: 10m, begin: 08:00, end: 08:20}
---
kind: Scenario
name: cycle-failed-next-day
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  a: [{exit: 1}, {exit: 0}]
expect:
  - 2026-01-05 08:00 a failed
  - 2026-01-06 08:00 a succeeded
  - 2026-01-06 08:10 a succeeded
