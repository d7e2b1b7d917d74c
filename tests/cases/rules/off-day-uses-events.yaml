# An off day uses up events and statuses, except terms kept until a run.
kind: Job
name: c
command: "true"
after: "event:f"
days: {weekdays: tue}
---
kind: Job
name: k
command: "true"
after: "user:x and user:y"
days: {weekdays: tue}
keep: until_run
---
kind: Scenario
name: off-day-uses-events
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit f}
  - {at: 2026-01-05 01:00, do: post x}
  - {at: 2026-01-05 02:00, do: post y}
  - {at: 2026-01-06 01:00, do: emit f}
  - {at: 2026-01-06 02:00, do: post y}
  - {at: 2026-01-06 03:00, do: post y}
expect:
  - 2026-01-06 01:00 c succeeded
  - 2026-01-06 02:00 k succeeded
