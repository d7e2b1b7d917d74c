# A condition may name two statuses of one job.
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Job
name: c
command: "true"
after: "a:running or a:succeeded"
---
kind: Scenario
name: two-statuses-of-one-job
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h}
only: [c]
expect:
  - 2026-01-05 01:00 c succeeded
  - 2026-01-05 02:00 c succeeded
