# A caught-up start counts for its date although earlier ones were missed.
kind: Job
name: a
command: "true"
when: {at: [1:00, 2:00]}
---
kind: Job
name: c
command: "true"
after: "a[today]"
when: {calendar: weekdays, at: 5:00}
---
kind: Scenario
name: dated-after-catch-up-latest
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 00:30, do: stop}
  - {at: 2026-01-05 03:00, do: start}
only: [c]
expect:
  - 2026-01-05 05:00 c succeeded
