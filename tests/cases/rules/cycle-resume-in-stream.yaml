# Resuming a failed cycle inside a stream lets the flow go on.
kind: Stream
name: s
when: {at: 8:00}
jobs:
  a: {command: "true", cycle: {every: 10m, end: 08:30}}
  b: {command: "true", after: a}
---
kind: Scenario
name: cycle-resume-in-stream
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 08:15, do: resume s.a}
expect:
  - 2026-01-05 08:00 s.a failed
  - 2026-01-05 08:20 s.a succeeded
  - 2026-01-05 08:21 s.b succeeded
