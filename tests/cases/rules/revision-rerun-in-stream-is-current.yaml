# A rerun of a stream's job takes its current definition.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Scenario
name: revision-rerun-in-stream-is-current
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: {exit: 3}
steps:
  - at: 2026-01-05 07:00
    apply:
      - {kind: Stream, name: s, when: {at: 6:00}, jobs: {a: {command: "true", ok_codes: 3}, b: {command: "true", after: a}}}
  - {at: 2026-01-05 08:00, do: rerun s.a}
expect:
  - 2026-01-05 06:00 s.a failed
  - 2026-01-05 08:00 s.a succeeded
  - 2026-01-05 08:01 s.b succeeded
