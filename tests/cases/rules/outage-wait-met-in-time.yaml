# A condition met in an outage, within wait, starts the job afterwards.
kind: Job
name: a
command: "true"
after: "user:x"
wait: 2h
when: {calendar: weekdays, at: 9:00}
---
kind: Job
name: b
command: "true"
after: "user:y"
wait: 2h
when: {calendar: weekdays, at: 9:00}
---
kind: Scenario
name: outage-wait-met-in-time
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 09:30, do: stop}
  - {at: 2026-01-05 10:00, do: post x}
  - {at: 2026-01-05 11:30, do: post y}
  - {at: 2026-01-05 12:00, do: start}
expect:
  - 2026-01-05 12:00 a succeeded
  - 2026-01-05 09:00 b unmet
