# A missed or unmet start can be rerun.
kind: Job
name: a
command: "true"
when: {at: 1:00}
catch_up: none
---
kind: Job
name: u
command: "true"
after: "user:x"
when: {calendar: weekdays, at: 4:00}
---
kind: Scenario
name: rerun-missed-start
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 00:30, do: stop}
  - {at: 2026-01-05 02:00, do: start}
  - {at: 2026-01-05 08:00, do: rerun a}
  - {at: 2026-01-05 08:00, do: rerun u}
expect:
  - 2026-01-05 01:00 a missed
  - 2026-01-05 04:00 u unmet
  - 2026-01-05 08:00 a succeeded
  - 2026-01-05 08:00 u succeeded
