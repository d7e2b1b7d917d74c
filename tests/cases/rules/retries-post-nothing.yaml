# Retries post no status, and free the pool between attempts.
kind: Pool
name: p
slots: 1
---
kind: Job
name: a
command: "true"
when: {at: 1:00}
retry: {times: 2, delay: 10m, backoff: 3}
pools: {p: 1}
---
kind: Job
name: b
command: "true"
when: {at: 1:05}
pools: {p: 1}
---
kind: Job
name: r
command: "true"
after: "a:running"
---
kind: Job
name: q
command: "true"
after: "a:queued"
---
kind: Job
name: f
command: "true"
after: "a:failed"
---
kind: Scenario
name: retries-post-nothing
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {exit: 1}
expect:
  - 2026-01-05 01:00 a failed
  - 2026-01-05 01:05 b succeeded
  - 2026-01-05 01:00 r succeeded
  - 2026-01-05 01:00 q succeeded
  - 2026-01-05 01:43 f succeeded
