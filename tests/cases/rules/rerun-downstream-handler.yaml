# A downstream rerun that succeeds does not repeat the failure handler.
kind: Job
name: a
command: "true"
when: {at: 3:00}
---
kind: Job
name: h
command: "true"
after: "a:failed"
---
kind: Stream
name: s
when: {at: 3:00}
jobs:
  a: {command: "true"}
  h: {command: "true", after: "a:failed"}
---
kind: Scenario
name: rerun-downstream-handler
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 1}, {exit: 0}]
  s.a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 08:00, do: rerun a --downstream}
  - {at: 2026-01-05 08:00, do: rerun s.a --downstream}
only: [h, s.h]
expect:
  - 2026-01-05 03:01 h succeeded
  - 2026-01-05 03:01 s.h succeeded
