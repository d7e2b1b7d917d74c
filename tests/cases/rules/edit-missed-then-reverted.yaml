# Reverting an edit that lost the day's start brings that start back.
kind: Job
name: a
command: "true"
when: {at: 22:00}
---
kind: Scenario
name: edit-missed-then-reverted
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 12:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 10:00}}
  - at: 2026-01-05 13:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 22:00}}
expect:
  - 2026-01-05 10:00 a missed
  - 2026-01-05 22:00 a succeeded
