# No pass begins after the end when an outage covers it.
kind: Job
name: a
command: "true"
when: {at: 8:00}
cycle: {every: 10m, begin: 08:00, end: 08:30}
---
kind: Scenario
name: cycle-outage
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:05, do: stop}
  - {at: 2026-01-05 09:00, do: start}
expect:
  - 2026-01-05 08:00 a succeeded
