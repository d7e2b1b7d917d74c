# A downstream rerun of yesterday does not use up today's prerequisites.
kind: Job
name: a
command: "true"
when: {at: 3:00}
---
kind: Job
name: o
command: "true"
when: {at: 1:00}
---
kind: Job
name: j
command: "true"
after: a and o
---
kind: Scenario
name: rerun-downstream-keeps-todays-list
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-06 02:00, do: rerun a --downstream}
only: [j]
expect:
  - 2026-01-05 03:01 j succeeded date=2026-01-05
  - 2026-01-06 02:01 j succeeded date=2026-01-05
  - 2026-01-06 03:01 j succeeded date=2026-01-06
