# Changing a schedule's zone does not repeat the day's work.
kind: Job
name: a
command: "true"
---
kind: Schedule
name: s
run: a
when: {at: 9:00}
---
kind: Scenario
name: edit-zone-repeats-nothing
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - at: 2026-01-05 10:00
    apply:
      - {kind: Schedule, name: s, run: a, timezone: America/New_York, when: {at: 9:00}}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-06 14:00 a succeeded
