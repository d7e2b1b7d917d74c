# A downstream rerun repeats each follower once, through joins and dated tests.
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Job
name: o
command: "true"
when: {at: 1:00}
---
kind: Job
name: b
command: "true"
after: a
---
kind: Job
name: j
command: "true"
after: a and o
---
kind: Job
name: d
command: "true"
after: "a[today]"
---
kind: Scenario
name: rerun-downstream-top-level
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: rerun a --downstream}
only: [b, j, d]
expect:
  - 2026-01-05 01:01 b succeeded
  - 2026-01-05 01:01 j succeeded
  - 2026-01-05 01:01 d succeeded
  - 2026-01-05 08:01 b succeeded
  - 2026-01-05 08:01 j succeeded
  - 2026-01-05 08:01 d succeeded
