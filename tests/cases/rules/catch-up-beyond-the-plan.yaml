# An outage longer than the plan is planned and caught up in order.
kind: Settings
plan_days: 1
submit_days: 0
---
kind: Job
name: a
command: "true"
when: {days: {weekdays: [tue, fri]}, at: 9:00}
catch_up: all
catch_up_within: 8d
---
kind: Scenario
name: catch-up-beyond-the-plan
from: 2026-01-05 00:00
to: 2026-01-18 00:00
steps:
  - {at: 2026-01-05 01:00, do: stop}
  - {at: 2026-01-17 08:00, do: start}
expect:
  - 2026-01-06 09:00 a missed
  - 2026-01-17 08:00 a succeeded date=2026-01-09
  - 2026-01-17 08:01 a succeeded date=2026-01-13
  - 2026-01-17 08:02 a succeeded date=2026-01-16
