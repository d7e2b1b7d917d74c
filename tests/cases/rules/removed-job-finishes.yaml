# A removed job's active run finishes, and it gets no later start.
kind: Job
name: a
command: "true"
when: {at: [9:00, 12:00]}
---
kind: Job
name: other
command: "true"
---
kind: Scenario
name: removed-job-finishes
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  a: {takes: 1h}
steps:
  - at: 2026-01-05 09:30
    remove: [Job/a]
expect:
  - 2026-01-05 09:00 a succeeded
