# A rerun that repairs a failed pass lets the flow of that pass go on.
kind: Stream
name: s
when: {at: 8:00}
cycle: {every: 1h, limit: 1}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Job
name: z
command: "true"
after: s
---
kind: Scenario
name: cycle-stream-rerun-job
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 08:10, do: rerun s.a}
expect:
  - 2026-01-05 08:00 s.a failed
  - 2026-01-05 08:10 s.a succeeded
  - 2026-01-05 08:11 s.b succeeded
  - 2026-01-05 08:12 z succeeded
