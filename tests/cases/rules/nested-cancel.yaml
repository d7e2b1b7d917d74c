# Cancelling the outer run cancels the nested jobs.
kind: Stream
name: inner
jobs:
  x: {command: "true"}
  y: {command: "true", after: x}
---
kind: Stream
name: s
when: {at: 6:00}
jobs:
  n: {stream: inner}
---
kind: Scenario
name: nested-cancel
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  inner.x: {takes: 1h}
steps:
  - {at: 2026-01-05 06:30, do: cancel s}
expect:
  - 2026-01-05 06:00 inner.x cancelled
