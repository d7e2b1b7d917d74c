# A rerun that succeeds again still counts for a join that has not run.
kind: Job
name: a
command: "true"
when: {at: 3:00}
---
kind: Job
name: j
command: "true"
after: "a and user:u"
---
kind: Scenario
name: rerun-keeps-unused-success
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 04:00, do: rerun a}
  - {at: 2026-01-05 05:00, do: post u}
only: [j]
expect:
  - 2026-01-05 05:00 j succeeded
