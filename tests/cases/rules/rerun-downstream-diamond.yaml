# A downstream rerun runs the foot of a diamond once, after both sides.
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Job
name: b
command: "true"
after: a
---
kind: Job
name: c
command: "true"
after: a
---
kind: Job
name: d
command: "true"
after: b and c
---
kind: Scenario
name: rerun-downstream-diamond
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  c: {takes: 10m}
steps:
  - {at: 2026-01-05 08:00, do: rerun a --downstream}
only: [d]
expect:
  - 2026-01-05 01:11 d succeeded
  - 2026-01-05 08:11 d succeeded
  - 2026-01-06 01:11 d succeeded
