# A hold survives the removal and return of its job.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Job
name: other
command: "true"
---
kind: Scenario
name: hold-survives-removal
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: hold a}
  - at: 2026-01-05 02:00
    remove: [Job/a]
  - at: 2026-01-05 03:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 9:00}}
expect:
  - 2026-01-05 09:00 a held
