# Two starts that wait are met oldest first, one for each posting.
kind: Job
name: c
command: "true"
after: "user:a"
when: {calendar: weekdays, at: 9:00}
wait: 30h
---
kind: Scenario
name: waiting-starts-in-order
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-06 10:00, do: post a}
  - {at: 2026-01-06 11:00, do: post a}
expect:
  - 2026-01-06 10:00 c succeeded date=2026-01-05
  - 2026-01-06 11:00 c succeeded date=2026-01-06
