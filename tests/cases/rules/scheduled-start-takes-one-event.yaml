# Each scheduled start uses one event, and leaves the rest for the next.
kind: Job
name: c
command: "true"
after: "event:a"
when: {calendar: weekdays, at: 9:00}
---
kind: Scenario
name: scheduled-start-takes-one-event
from: 2026-01-05 00:00
to: 2026-01-08 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit a}
  - {at: 2026-01-05 02:00, do: emit a}
expect:
  - 2026-01-05 09:00 c succeeded
  - 2026-01-06 09:00 c succeeded
  - 2026-01-07 09:00 c unmet
