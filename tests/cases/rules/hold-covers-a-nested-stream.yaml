# A hold of the outer stream stops the jobs of one nested in it.
kind: Stream
name: o
when: {at: 9:00}
jobs:
  n: {stream: i}
---
kind: Stream
name: i
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Scenario
name: hold-covers-a-nested-stream
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes: {i.a: {takes: 30m}}
steps:
  - {at: 2026-01-05 09:10, do: hold o}
  - {at: 2026-01-05 11:00, do: release o}
expect:
  - 2026-01-05 09:00 i.a succeeded
  - 2026-01-05 11:00 i.b succeeded
