# Holding a stream stops the jobs of its open run.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Scenario
name: hold-whole-stream-mid-run
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: {takes: 1h}
steps:
  - {at: 2026-01-05 06:30, do: hold s}
  - {at: 2026-01-05 09:00, do: release s}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 09:00 s.b succeeded
