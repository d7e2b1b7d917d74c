# A job that ran, is removed, and returns with a later start does not repeat the day.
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
name: removed-and-back-later
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 09:30
    remove: [Job/a]
  - at: 2026-01-05 09:40
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 10:00}}
expect:
  - 2026-01-05 09:00 a succeeded
