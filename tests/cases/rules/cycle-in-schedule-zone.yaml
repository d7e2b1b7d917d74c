# A cycle's begin and end are in the zone of its schedule.
kind: Job
name: a
command: "true"
cycle: {every: 30m, begin: 08:00, end: 09:00}
---
kind: Schedule
name: s
run: a
timezone: America/New_York
when: {at: 7:00}
---
kind: Scenario
name: cycle-in-schedule-zone
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 13:00 a succeeded
  - 2026-01-05 13:30 a succeeded
