# A reactive job that gains a schedule keeps its list.
kind: Job
name: c
command: "true"
after: "user:a and user:b"
---
kind: Scenario
name: edit-reactive-gains-schedule
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: post a}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Job, name: c, command: "true", after: "user:a and user:b", when: {calendar: weekdays, at: 9:00}}
  - {at: 2026-01-05 03:00, do: post b}
expect:
  - 2026-01-05 09:00 c succeeded
