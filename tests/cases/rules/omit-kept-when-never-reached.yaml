# A stream job that is never reached keeps its omit.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Scenario
name: omit-kept-when-never-reached
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  s.a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 01:00, do: omit s.b}
expect:
  - 2026-01-05 06:00 s.a failed
  - 2026-01-06 06:00 s.a succeeded
  - 2026-01-06 06:01 s.b omitted
