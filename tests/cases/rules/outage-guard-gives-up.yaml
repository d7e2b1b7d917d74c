# A guard is tried again after an outage before it gives up.
kind: Job
name: a
command: "true"
when: {at: 1:00}
guard: {command: x, else: delay, retry_in: 10m, give_up: 30m}
---
kind: Scenario
name: outage-guard-gives-up
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {guard: [1, 0]}
steps:
  - {at: 2026-01-05 01:05, do: stop}
  - {at: 2026-01-05 03:00, do: start}
expect:
  - 2026-01-05 03:00 a succeeded
