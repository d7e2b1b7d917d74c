# Changing a schedule's variables does not bring back a cancelled order.
kind: Job
name: a
command: "true"
parameters: {x: {default: a}}
---
kind: Schedule
name: s
run: a
when: {at: 9:00}
variables: {x: b}
---
kind: Scenario
name: edit-variables-keeps-cancel
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan cancel --schedule s --date 2026-01-05}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Schedule, name: s, run: a, when: {at: 9:00}, variables: {x: c}}
expect:
  - 2026-01-06 09:00 a succeeded
