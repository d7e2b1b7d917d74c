# A stream run goes on with the jobs that it started with.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Scenario
name: revision-stream-keeps-its-own
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  s.a: {takes: 1h}
steps:
  - at: 2026-01-05 06:30
    apply:
      - {kind: Stream, name: s, when: {at: 6:00}, jobs: {a: {command: "true"}, c: {command: "true", after: a}}}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 07:00 s.b succeeded
  - 2026-01-06 06:00 s.a succeeded
  - 2026-01-06 07:00 s.c succeeded
