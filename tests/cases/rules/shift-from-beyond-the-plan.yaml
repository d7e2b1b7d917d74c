# A start shifted back from a day beyond the plan is still planned.
kind: Settings
plan_days: 1
submit_days: 1
---
kind: Calendar
name: w
exclude: {dates: [2026-01-07..2026-01-20]}
---
kind: Job
name: a
command: "true"
when: {days: {monthdays: 20}, working_days: w, on_non_working: before, at: 9:00}
---
kind: Scenario
name: shift-from-beyond-the-plan
from: 2026-01-05 00:00
to: 2026-01-22 00:00
expect:
  - 2026-01-06 09:00 a succeeded date=2026-01-06
