# A cancelled run is not retried, and frees its pool.
kind: Pool
name: p
slots: 1
---
kind: Job
name: a
command: "true"
when: {at: 1:00}
retry: {times: 3, delay: 1m}
pools: {p: 1}
verify: x
---
kind: Job
name: b
command: "true"
when: {at: 1:01}
pools: {p: 1}
---
kind: Scenario
name: cancel-running-is-not-retried
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h}
steps:
  - {at: 2026-01-05 01:05, do: cancel a}
expect:
  - 2026-01-05 01:00 a cancelled
  - 2026-01-05 01:05 b succeeded
