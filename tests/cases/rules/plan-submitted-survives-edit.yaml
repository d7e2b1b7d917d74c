# A submission by hand survives an edit that does not move the order.
kind: Job
name: a
command: "true"
---
kind: Schedule
name: s
run: a
when: {at: 9:00}
submit: manual
---
kind: Scenario
name: plan-submitted-survives-edit
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan submit --schedule s --date 2026-01-05}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Schedule, name: s, run: a, when: {at: [9:00, 10:00]}, submit: manual}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 10:00 a missed
