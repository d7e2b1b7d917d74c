# An order made by hand survives an edit that does not move it.
kind: Job
name: a
command: "true"
---
kind: Schedule
name: s
run: a
when: {at: 9:00}
plan: manual
---
kind: Scenario
name: plan-created-survives-edit
from: 2026-01-05 00:00
to: 2026-01-08 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan create --schedule s --date 2026-01-06}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Schedule, name: s, run: a, when: {at: 9:00}, plan: manual, catch_up: all}
expect:
  - 2026-01-06 09:00 a succeeded
