# A suspended order that is overdue and then moved later runs once on resume.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-suspended-due-order
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan suspend --schedule a --date 2026-01-05}
  - at: 2026-01-05 10:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 11:00}}
  - {at: 2026-01-05 12:00, do: plan resume --schedule a --date 2026-01-05}
expect:
  - 2026-01-05 12:00 a succeeded
