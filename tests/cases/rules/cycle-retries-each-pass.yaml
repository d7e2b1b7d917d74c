# Each pass of a cycle has its own retries.
kind: Job
name: a
command: "true"
when: {at: 8:00}
cycle: {every: 10m, limit: 3}
retry: {times: 1, delay: 1m}
---
kind: Scenario
name: cycle-retries-each-pass
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 1}, {exit: 0}, {exit: 1}, {exit: 0}]
expect:
  - 2026-01-05 08:00 a succeeded
  - 2026-01-05 08:10 a succeeded
  - 2026-01-05 08:20 a succeeded
