# A nested stream runs at the revision of the outer run.
kind: Stream
name: inner
jobs:
  x: {command: "true"}
---
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  n: {stream: inner, after: a}
---
kind: Scenario
name: nested-keeps-outer-revision
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: {takes: 1h}
steps:
  - at: 2026-01-05 06:30
    apply:
      - {kind: Stream, name: inner, jobs: {y: {command: "true"}}}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 07:00 inner.x succeeded
