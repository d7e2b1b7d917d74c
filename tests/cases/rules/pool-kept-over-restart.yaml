# Slots stay taken over a restart and while verify runs.
kind: Pool
name: p
slots: 1
---
kind: Job
name: a
command: "true"
when: {at: 1:00}
pools: {p: 1}
verify: x
---
kind: Job
name: b
command: "true"
when: {at: 1:10}
pools: {p: 1}
---
kind: Scenario
name: pool-kept-over-restart
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h, verify: {takes: 5m, exit: 0}}
steps:
  - {at: 2026-01-05 01:20, do: stop}
  - {at: 2026-01-05 01:30, do: start}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 02:05 b succeeded
