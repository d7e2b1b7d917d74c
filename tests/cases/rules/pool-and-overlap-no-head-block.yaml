# A run queued behind its own job does not block a pool for others.
kind: Pool
name: p
slots: 2
---
kind: Job
name: a
command: "true"
when: {at: [1:00, 1:10]}
pools: {p: 1}
---
kind: Job
name: b
command: "true"
when: {at: 1:20}
pools: {p: 1}
---
kind: Scenario
name: pool-and-overlap-no-head-block
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 02:00 a succeeded
  - 2026-01-05 01:20 b succeeded
