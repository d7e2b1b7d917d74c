# An omit follows a rename.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: rename-keeps-omit
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: omit a}
  - at: 2026-01-05 02:00
    remove: [Job/a]
    apply:
      - {kind: Job, name: b, command: "true", renamed_from: a, when: {at: 9:00}}
expect:
  - 2026-01-05 09:00 b omitted
  - 2026-01-06 09:00 b succeeded
