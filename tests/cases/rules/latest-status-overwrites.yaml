# A status term holds only the latest status, also one that is not final.
kind: Job
name: a
command: "true"
---
kind: Job
name: c
command: "true"
after: "a and user:y"
---
kind: Scenario
name: latest-status-overwrites
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h}
steps:
  - {at: 2026-01-05 01:00, do: run a}
  - {at: 2026-01-05 03:00, do: run a}
  - {at: 2026-01-05 03:30, do: post y}
only: [c]
expect:
  - 2026-01-05 04:00 c succeeded
