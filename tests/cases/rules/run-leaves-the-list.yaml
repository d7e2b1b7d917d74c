# A manual run starts at once, and leaves the prerequisite list alone.
kind: Job
name: c
command: "true"
after: "user:x and user:y"
delay: 1h
days: {weekdays: mon}
---
kind: Scenario
name: run-leaves-the-list
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: post x}
  - {at: 2026-01-05 02:00, do: run c}
  - {at: 2026-01-05 03:00, do: post y}
expect:
  - 2026-01-05 02:00 c succeeded
  - 2026-01-05 04:00 c succeeded
