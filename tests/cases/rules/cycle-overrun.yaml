# A pass that overruns is followed at once by one pass, then the slots go on.
kind: Job
name: a
command: "true"
when: {at: 8:00}
cycle: {every: 10m, begin: 08:00, end: 08:50}
---
kind: Scenario
name: cycle-overrun
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{takes: 25m}, {takes: 1m}]
expect:
  - 2026-01-05 08:00 a succeeded
  - 2026-01-05 08:25 a succeeded
  - 2026-01-05 08:30 a succeeded
  - 2026-01-05 08:40 a succeeded
