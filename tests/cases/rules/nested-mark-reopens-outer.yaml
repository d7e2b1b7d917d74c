# A mark inside a nested stream lets the outer run go on.
kind: Stream
name: inner
jobs:
  x: {command: "true"}
---
kind: Stream
name: s
when: {at: 6:00}
jobs:
  n: {stream: inner}
  z: {command: "true", after: n}
---
kind: Scenario
name: nested-mark-reopens-outer
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  inner.x: {exit: 1}
steps:
  - {at: 2026-01-05 08:00, do: mark inner.x succeeded}
expect:
  - 2026-01-05 06:00 inner.x succeeded
  - 2026-01-05 08:00 s.z succeeded
