# No pass begins after the end, even for a slot that was missed.
kind: Job
name: a
command: "true"
when: {at: 8:00}
cycle: {every: 10m, begin: 08:00, end: 08:20}
---
kind: Scenario
name: cycle-overrun-past-end
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 25m}
expect:
  - 2026-01-05 08:00 a succeeded
