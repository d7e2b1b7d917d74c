# An omit of a stream's job takes one pass of the stream's cycle.
kind: Stream
name: s
when: {at: 8:00}
cycle: {every: 10m, limit: 2}
jobs:
  a: {command: "true"}
---
kind: Scenario
name: cycle-stream-omit-one-pass
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: omit s.a}
expect:
  - 2026-01-05 08:00 s.a omitted
  - 2026-01-05 08:10 s.a succeeded
