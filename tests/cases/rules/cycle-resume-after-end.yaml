# A resume after the cycle's end makes no pass.
kind: Job
name: a
command: "true"
when: {at: 8:00}
cycle: {every: 10m, begin: 08:00, end: 08:30}
---
kind: Job
name: f
command: "true"
after: "a:failed"
---
kind: Job
name: z
command: "true"
after: a
---
kind: Scenario
name: cycle-resume-after-end
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 10:00, do: resume a}
expect:
  - 2026-01-05 08:00 a failed
  - 2026-01-05 08:01 f succeeded
