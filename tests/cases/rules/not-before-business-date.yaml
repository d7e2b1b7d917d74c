# A not_before time belongs to the business date, in the zone of the schedule.
kind: Job
name: a
command: "true"
when: {days: {weekdays: mon}, at: 23:00}
---
kind: Job
name: b
command: "true"
after: a
not_before: 23:30
---
kind: Job
name: c
command: "true"
after: a
not_before: 26:00
delay: 10m
---
kind: Job
name: z
command: "true"
not_before: 10:00
---
kind: Schedule
name: s
run: z
timezone: America/New_York
when: {days: {weekdays: mon}, at: 9:00}
---
kind: Scenario
name: not-before-business-date
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  a: {takes: 2h}
only: [b, c, z]
expect:
  - 2026-01-06 01:00 b succeeded date=2026-01-05
  - 2026-01-06 02:00 c succeeded date=2026-01-05
  - 2026-01-05 15:00 z succeeded
