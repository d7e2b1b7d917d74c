# A nested stream reached in an outage runs after it.
kind: Stream
name: inner
jobs:
  x: {command: "true"}
---
kind: Stream
name: s
when: {days: {weekdays: fri}, at: 22:00}
jobs:
  a: {command: "true"}
  n: {stream: inner, after: a}
  c: {command: "true", after: n}
---
kind: Scenario
name: outage-nested-over-turn
from: 2026-01-09 00:00
to: 2026-01-13 00:00
outcomes:
  s.a: {takes: 1h}
steps:
  - {at: 2026-01-09 22:30, do: stop}
  - {at: 2026-01-12 08:00, do: start}
expect:
  - 2026-01-09 22:00 s.a succeeded
  - 2026-01-12 08:00 inner.x succeeded date=2026-01-09
  - 2026-01-12 08:01 s.c succeeded date=2026-01-09
