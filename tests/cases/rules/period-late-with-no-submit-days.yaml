# A start before period_begin runs on time when only today is submitted.
kind: Settings
period_begin: "09:00"
submit_days: 0
---
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Scenario
name: period-late-with-no-submit-days
from: 2026-01-05 10:00
to: 2026-01-07 10:00
expect:
  - 2026-01-06 01:00 a succeeded date=2026-01-06
  - 2026-01-07 01:00 a succeeded date=2026-01-07
