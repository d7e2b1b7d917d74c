# An outage submits nothing that waits for an operator.
kind: Job
name: a
command: "true"
---
kind: Schedule
name: s
run: a
when: {at: 9:00}
submit: manual
catch_up: all
---
kind: Scenario
name: catch-up-manual-submit
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 07:00, do: stop}
  - {at: 2026-01-05 10:00, do: start}
expect:
  - 2026-01-05 09:00 a missed
