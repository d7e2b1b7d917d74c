# A renamed job queues behind its own run from before the rename.
kind: Job
name: a
command: "true"
when: {at: [1:00, 1:45]}
---
kind: Job
name: b
command: "true"
after: a
---
kind: Scenario
name: rename-keeps-overlap
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h}
steps:
  - at: 2026-01-05 01:30
    remove: [Job/a]
    apply:
      - {kind: Job, name: a2, command: "true", renamed_from: a, when: {at: [1:00, 1:45]}}
      - {kind: Job, name: b, command: "true", after: a2}
only: [b]
expect:
  - 2026-01-05 02:00 b succeeded
  - 2026-01-05 02:01 b succeeded
