# An edit through a revision with a day removed does not repeat the day's work.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-day-removed-and-restored
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 09:30
    apply:
      - {kind: Job, name: a, command: "true", when: {days: {weekdays: fri}, at: 9:00}}
  - at: 2026-01-05 10:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 12:00}}
expect:
  - 2026-01-05 09:00 a succeeded
