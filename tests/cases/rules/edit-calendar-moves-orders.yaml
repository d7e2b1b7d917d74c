# Editing a calendar replans the schedules that use it.
kind: Calendar
name: c
include: {weekdays: mon-fri}
---
kind: Job
name: a
command: "true"
when: {calendar: c, at: 9:00}
---
kind: Scenario
name: edit-calendar-moves-orders
from: 2026-01-05 00:00
to: 2026-01-11 00:00
steps:
  - at: 2026-01-05 10:00
    apply:
      - {kind: Calendar, name: c, include: {weekdays: [mon, wed, sat]}}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-07 09:00 a succeeded
  - 2026-01-10 09:00 a succeeded
