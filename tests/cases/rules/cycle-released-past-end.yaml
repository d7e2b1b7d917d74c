# No pass begins when the release of a hold comes after the end.
kind: Job
name: a
command: "true"
when: {at: 8:00}
cycle: {every: 10m, begin: 08:00, end: 08:30}
---
kind: Scenario
name: cycle-released-past-end
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:05, do: hold a}
  - {at: 2026-01-05 10:00, do: release a}
expect:
  - 2026-01-05 08:00 a succeeded
