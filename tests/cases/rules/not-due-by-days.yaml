# A reactive job is not due outside its days.
kind: Job
name: fx
command: "true"
after: "event:e"
days: {weekdays: mon}
---
kind: Job
name: c
command: "true"
after: "fx:not_due"
when: {calendar: weekdays, at: 1:00}
---
kind: Scenario
name: not-due-by-days
from: 2026-01-05 00:00
to: 2026-01-07 00:00
expect:
  - 2026-01-05 01:00 c unmet
  - 2026-01-06 01:00 c succeeded
