# An order made by hand moves with an edit of its time.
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
name: edit-manual-order-moves
from: 2026-01-05 00:00
to: 2026-01-08 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan create --schedule s --date 2026-01-06}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Schedule, name: s, run: a, when: {at: 10:00}, plan: manual}
expect:
  - 2026-01-06 10:00 a succeeded
