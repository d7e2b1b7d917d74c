# A removed stream's active run finishes all its jobs.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Job
name: other
command: "true"
---
kind: Scenario
name: revision-removed-stream-finishes
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  s.a: {takes: 1h}
steps:
  - at: 2026-01-05 06:30
    remove: [Stream/s]
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 07:00 s.b succeeded
