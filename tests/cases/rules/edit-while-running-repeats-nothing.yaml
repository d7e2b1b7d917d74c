# A run that is still active counts as the day's work when its start moves.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-while-running-repeats-nothing
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 2h}
steps:
  - at: 2026-01-05 09:30
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 10:00}}
expect:
  - 2026-01-05 09:00 a succeeded
