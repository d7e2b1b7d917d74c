# While a job is rerun, its old success does not start a waiting sibling.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  slow: {command: "true"}
  b: {command: "true", after: a and slow}
---
kind: Scenario
name: rerun-withdraws-success
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: [{takes: 1m}, {takes: 1h}]
  s.slow: {takes: 1h}
steps:
  - {at: 2026-01-05 06:30, do: rerun s.a}
only: [s.b]
expect:
  - 2026-01-05 07:30 s.b succeeded
