# Each pass of a stream's cycle runs the whole flow, and a failure stops it until resume.
kind: Stream
name: s
when: {at: 8:00}
cycle: {every: 10m, begin: 08:00, end: 08:40}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Scenario
name: cycle-of-a-stream
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: [{exit: 0}, {exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 08:25, do: resume s}
expect:
  - 2026-01-05 08:00 s.a succeeded
  - 2026-01-05 08:01 s.b succeeded
  - 2026-01-05 08:10 s.a failed
  - 2026-01-05 08:30 s.a succeeded
  - 2026-01-05 08:31 s.b succeeded
