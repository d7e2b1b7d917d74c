# A queued run is not stranded when its pool is removed.
kind: Pool
name: p
slots: 1
---
kind: Job
name: a
command: "true"
when: {at: 1:00}
pools: {p: 1}
---
kind: Job
name: b
command: "true"
when: {at: 1:10}
pools: {p: 1}
---
kind: Job
name: z
command: "true"
after: b
---
kind: Scenario
name: pool-removed-with-queued-run
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h}
steps:
  - at: 2026-01-05 01:20
    remove: [Pool/p]
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 1:00}}
      - {kind: Job, name: b, command: "true", when: {at: 1:10}}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 01:20 b succeeded
  - 2026-01-05 01:21 z succeeded
