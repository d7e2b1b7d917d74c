# A plain rerun of a success does not repeat what followed it.
kind: Job
name: a
command: "true"
when: {at: 3:00}
---
kind: Job
name: b
command: "true"
after: a
---
kind: Scenario
name: rerun-plain-top-level
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: rerun a}
only: [b]
expect:
  - 2026-01-05 03:01 b succeeded
