# A rename together with a later start does not repeat the day's work.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-with-rename-repeats-nothing
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - at: 2026-01-05 09:30
    remove: [Job/a]
    apply:
      - {kind: Job, name: b, command: "true", renamed_from: a, when: {at: 10:00}}
only: [b]
expect:
  - 2026-01-06 10:00 b succeeded
