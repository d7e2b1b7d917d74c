# Moving `when` into a Schedule, with a later time, does not repeat the day's work.
{kind: Job, name: a, command: "true", when: {at: 9:00}}
---
kind: Scenario
name: own-when-becomes-a-schedule
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - at: 2026-01-05 12:00
    apply: [{kind: Job, name: a, command: "true"}, {kind: Schedule, name: daily, run: a, when: {at: 18:00}}]
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-06 18:00 a succeeded
