# A rerun by job name takes only the latest instance of a cyclic order.
kind: Job
name: a
command: "true"
when: {repeat: {every: 10m, begin: 08:00, end: 08:30}}
---
kind: Scenario
name: cyclic-rerun-by-job-name
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 1}, {exit: 0}, {exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 09:00, do: rerun a --date 2026-01-05}
expect:
  - 2026-01-05 08:00 a failed
  - 2026-01-05 08:10 a succeeded
  - 2026-01-05 08:20 a failed
  - 2026-01-05 09:00 a succeeded
