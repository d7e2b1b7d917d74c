# Cancelling a run that waits to retry ends it, and counts as failed.
kind: Job
name: a
command: "true"
when: {at: 1:00}
retry: {times: 3, delay: 10m}
---
kind: Job
name: f
command: "true"
after: "a:failed"
---
kind: Scenario
name: cancel-between-retries
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 01:05, do: cancel a}
expect:
  - 2026-01-05 01:00 a cancelled
  - 2026-01-05 01:05 f succeeded
