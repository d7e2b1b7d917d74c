# A repeat that the operator asked for is not repeated by a further edit.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-resumed-then-edit
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 09:30
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 10:00}}
  - {at: 2026-01-05 09:40, do: plan resume --schedule a --date 2026-01-05}
  - at: 2026-01-05 11:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 12:00}}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 10:00 a succeeded
