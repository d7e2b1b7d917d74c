# A rerun of a failed second start releases its own follower.
kind: Job
name: a
command: "true"
when: {at: [3:00, 4:00]}
---
kind: Job
name: b
command: "true"
after: a
---
kind: Scenario
name: rerun-second-instance-follower
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 0}, {exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 08:00, do: rerun a}
only: [b]
expect:
  - 2026-01-05 03:01 b succeeded
  - 2026-01-05 08:01 b succeeded
