# A start that still waits for its condition and is moved later runs once.
kind: Job
name: a
command: "true"
after: "event:e"
when: {calendar: weekdays, at: 9:00}
wait: 5h
---
kind: Scenario
name: edit-while-start-waits
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 09:30
    apply:
      - {kind: Job, name: a, command: "true", after: "event:e", when: {calendar: weekdays, at: 10:00}, wait: 5h}
  - {at: 2026-01-05 11:00, do: emit e}
  - {at: 2026-01-05 11:30, do: emit e}
expect:
  - 2026-01-05 11:00 a succeeded
