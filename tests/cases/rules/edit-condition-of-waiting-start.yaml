# A start that waits is met when the awaited job is renamed.
kind: Job
name: up
command: "true"
---
kind: Job
name: a
command: "true"
after: up
when: {calendar: weekdays, at: 9:00}
wait: 5h
---
kind: Scenario
name: edit-condition-of-waiting-start
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 09:30
    remove: [Job/up]
    apply:
      - {kind: Job, name: up2, command: "true", renamed_from: up}
      - {kind: Job, name: a, command: "true", after: up2, when: {calendar: weekdays, at: 9:00}, wait: 5h}
  - {at: 2026-01-05 11:00, do: run up2}
only: [a]
expect:
  - 2026-01-05 11:01 a succeeded
