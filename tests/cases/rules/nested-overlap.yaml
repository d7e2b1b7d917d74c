# Two steps that run one stream take turns.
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
  m: {stream: inner}
---
kind: Scenario
name: nested-overlap
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 06:00 inner.x succeeded
  - 2026-01-05 06:01 inner.x succeeded
