# A rerun that fails again starts the failure handler again.
kind: Job
name: a
command: "true"
when: {at: 3:00}
---
kind: Job
name: h
command: "true"
after: "a:failed"
---
kind: Scenario
name: rerun-fails-again-handler
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {exit: 1}
steps:
  - {at: 2026-01-05 08:00, do: rerun a}
only: [h]
expect:
  - 2026-01-05 03:01 h succeeded
  - 2026-01-05 08:01 h succeeded
