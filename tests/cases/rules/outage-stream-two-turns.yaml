# A stream run with a job ready to start survives an outage over two turns.
kind: Stream
name: s
when: {days: {weekdays: fri}, at: 22:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
  c: {command: "true", after: b}
---
kind: Scenario
name: outage-stream-two-turns
from: 2026-01-09 00:00
to: 2026-01-13 00:00
outcomes:
  s.a: {takes: 1h}
steps:
  - {at: 2026-01-09 22:30, do: stop}
  - {at: 2026-01-12 08:00, do: start}
expect:
  - 2026-01-09 22:00 s.a succeeded
  - 2026-01-12 08:00 s.b succeeded date=2026-01-09
  - 2026-01-12 08:01 s.c succeeded date=2026-01-09
