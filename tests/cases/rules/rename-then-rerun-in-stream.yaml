# A failed stream job can be rerun under its new name.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Scenario
name: rename-then-rerun-in-stream
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: [{exit: 1}, {exit: 0}]
steps:
  - at: 2026-01-05 06:30
    apply:
      - {kind: Stream, name: s, when: {at: 6:00}, jobs: {a2: {command: "true", renamed_from: a}, b: {command: "true", after: a2}}}
  - {at: 2026-01-05 09:00, do: rerun s.a2}
only: [s.b]
expect:
  - 2026-01-05 09:01 s.b succeeded
