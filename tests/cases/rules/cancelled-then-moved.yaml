# An edit that moves a cancelled order does not undo the operator's cancel.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: cancelled-then-moved
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan cancel --schedule a --date 2026-01-05}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 10:00}}
expect: []
