# A rerun inside a nested stream lets every outer run go on.
kind: Stream
name: deep
jobs:
  x: {command: "true"}
---
kind: Stream
name: inner
jobs:
  d: {stream: deep}
  y: {command: "true", after: d}
---
kind: Stream
name: s
when: {at: 6:00}
jobs:
  n: {stream: inner}
  z: {command: "true", after: n}
---
kind: Job
name: top
command: "true"
after: s
---
kind: Scenario
name: nested-rerun-reopens-outer
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  deep.x: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 08:00, do: rerun deep.x}
expect:
  - 2026-01-05 06:00 deep.x failed
  - 2026-01-05 08:00 deep.x succeeded
  - 2026-01-05 08:01 inner.y succeeded
  - 2026-01-05 08:02 s.z succeeded
  - 2026-01-05 08:03 top succeeded
