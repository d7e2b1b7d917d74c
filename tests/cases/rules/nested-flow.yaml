# A nested stream runs as one step with the outer date, and its failure fails the outer run.
kind: Stream
name: inner
jobs:
  x: {command: "true"}
  y: {command: "true", after: x}
---
kind: Stream
name: s
when: {at: 23:59}
jobs:
  a: {command: "true"}
  n: {stream: inner, after: a}
  z: {command: "true", after: n}
  r: {command: "true", after: "n:failed"}
---
kind: Scenario
name: nested-flow
from: 2026-01-05 00:00
to: 2026-01-07 12:00
outcomes:
  inner.y: [{exit: 0}, {exit: 1}]
expect:
  - 2026-01-05 23:59 s.a succeeded
  - 2026-01-06 00:00 inner.x succeeded date=2026-01-05
  - 2026-01-06 00:01 inner.y succeeded date=2026-01-05
  - 2026-01-06 00:02 s.z succeeded date=2026-01-05
  - 2026-01-06 23:59 s.a succeeded
  - 2026-01-07 00:00 inner.x succeeded date=2026-01-06
  - 2026-01-07 00:01 inner.y failed
  - 2026-01-07 00:02 s.r succeeded date=2026-01-06
