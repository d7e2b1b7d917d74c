# A stream whose job ended in an outage over the turn carries on.
kind: Stream
name: s
when: {at: 23:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Scenario
name: outage-stream-carries-on
from: 2026-01-05 00:00
to: 2026-01-06 12:00
outcomes:
  s.a: {takes: 30m}
steps:
  - {at: 2026-01-05 23:10, do: stop}
  - {at: 2026-01-06 02:00, do: start}
expect:
  - 2026-01-05 23:00 s.a succeeded
  - 2026-01-06 02:00 s.b succeeded date=2026-01-05
