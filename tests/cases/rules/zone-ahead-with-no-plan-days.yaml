# A start in a far zone runs on time when only today is planned.
kind: Settings
plan_days: 0
submit_days: 0
---
kind: Job
name: a
command: "true"
---
kind: Schedule
name: s
run: a
timezone: Pacific/Kiritimati
when: {at: 1:00}
---
kind: Scenario
name: zone-ahead-with-no-plan-days
from: 2026-01-05 00:00
to: 2026-01-07 00:00
expect:
  - 2026-01-05 11:00 a succeeded date=2026-01-06
  - 2026-01-06 11:00 a succeeded date=2026-01-07
