# A job that needs a whole pool is not overtaken by later small ones.
kind: Pool
name: p
slots: 2
---
kind: Job
name: a
command: "true"
when: {at: 1:00}
pools: {p: 1}
---
kind: Job
name: big
command: "true"
when: {at: 1:10}
pools: {p: 2}
---
kind: Job
name: c
command: "true"
when: {at: 1:20}
pools: {p: 1}
---
kind: Job
name: free
command: "true"
when: {at: 1:30}
---
kind: Scenario
name: pool-whole-job-not-starved
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h}
  c: {takes: 1h}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 02:00 big succeeded
  - 2026-01-05 02:01 c succeeded
  - 2026-01-05 01:30 free succeeded
