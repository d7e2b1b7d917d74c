# A clock time keeps its own day whatever period_begin is, and a manual run takes the period.
kind: Settings
period_begin: "06:00"
---
kind: Job
name: a
command: "true"
when: {days: {weekdays: tue}, at: 1:00}
---
kind: Job
name: b
command: "true"
after: a
---
kind: Job
name: m
command: "true"
---
kind: Scenario
name: period-and-clock-time
from: 2026-01-05 12:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-06 02:00, do: run m}
  - {at: 2026-01-06 06:00, do: run m}
expect:
  - 2026-01-06 01:00 a succeeded date=2026-01-06
  - 2026-01-06 01:01 b succeeded date=2026-01-06
  - 2026-01-06 02:00 m succeeded date=2026-01-05
  - 2026-01-06 06:00 m succeeded date=2026-01-06
