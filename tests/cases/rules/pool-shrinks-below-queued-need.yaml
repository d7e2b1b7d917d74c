# A queued run is not stranded when its pool shrinks below what it asked for.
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
name: b
command: "true"
when: {at: 1:10}
pools: {p: 2}
---
kind: Scenario
name: pool-shrinks-below-queued-need
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h}
steps:
  - at: 2026-01-05 01:20
    apply:
      - {kind: Pool, name: p, slots: 1}
      - {kind: Job, name: b, command: "true", when: {at: 1:10}, pools: {p: 1}}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 02:00 b succeeded
