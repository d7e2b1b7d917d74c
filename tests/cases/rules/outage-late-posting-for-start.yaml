# A posting made in an outage counts for a caught-up start.
kind: Job
name: c
command: "true"
after: "user:x"
when: {calendar: weekdays, at: 2:00}
---
kind: Scenario
name: outage-late-posting-for-start
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: stop}
  - {at: 2026-01-05 03:00, do: post x}
  - {at: 2026-01-05 04:00, do: start}
expect:
  - 2026-01-05 04:00 c succeeded
