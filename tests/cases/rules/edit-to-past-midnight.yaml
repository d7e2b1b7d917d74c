# Moving a start that ran to the next morning does not repeat it.
kind: Job
name: a
command: "true"
when: {at: 23:00}
---
kind: Scenario
name: edit-to-past-midnight
from: 2026-01-05 00:00
to: 2026-01-07 12:00
steps:
  - at: 2026-01-06 00:30
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 25:00}}
expect:
  - 2026-01-05 23:00 a succeeded date=2026-01-05
  - 2026-01-07 01:00 a succeeded date=2026-01-06
