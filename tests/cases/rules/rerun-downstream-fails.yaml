# A downstream rerun that fails does not repeat what followed.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Scenario
name: rerun-downstream-fails
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: [{exit: 0}, {exit: 1}]
steps:
  - {at: 2026-01-05 08:00, do: rerun s.a --downstream}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 06:01 s.b succeeded
  - 2026-01-05 08:00 s.a failed
