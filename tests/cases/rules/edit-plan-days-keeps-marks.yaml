# Shortening the plan does not forget a cancel beyond it.
kind: Job
name: a
command: "true"
when: {days: {weekdays: sat}, at: 9:00}
---
kind: Scenario
name: edit-plan-days-keeps-marks
from: 2026-01-05 00:00
to: 2026-01-12 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan cancel --schedule a --date 2026-01-10}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Settings, plan_days: 2, submit_days: 1}
expect: []
