# A failure for another date does not overwrite today's status.
kind: Job
name: a
command: "true"
---
kind: Job
name: c
command: "true"
after: "a and user:y"
---
kind: Stream
name: s
when: {at: 6:00}
jobs:
  j: {command: "true", after: "job:a"}
---
kind: Scenario
name: backfill-keeps-todays-status
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 0}, {exit: 1}]
steps:
  - {at: 2026-01-05 01:00, do: run a}
  - {at: 2026-01-05 02:00, do: run a --date 2026-01-02}
  - {at: 2026-01-05 03:00, do: post y}
only: [c, s.j]
expect:
  - 2026-01-05 03:00 c succeeded
  - 2026-01-05 06:00 s.j succeeded
