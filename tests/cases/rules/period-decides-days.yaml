# The days of a reaction are periods, not calendar days.
kind: Settings
period_begin: "06:00"
---
kind: Job
name: b
command: "true"
after: "event:e"
days: {weekdays: mon}
---
kind: Scenario
name: period-decides-days
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 05:00, do: emit e}
  - {at: 2026-01-06 05:00, do: emit e}
  - {at: 2026-01-06 07:00, do: emit e}
expect:
  - 2026-01-06 05:00 b succeeded date=2026-01-05
