# Moving a start that ran into the past and then the future does not repeat it.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-past-then-future
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - at: 2026-01-05 09:30
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 8:00}}
  - at: 2026-01-05 10:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 14:00}}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-06 14:00 a succeeded
