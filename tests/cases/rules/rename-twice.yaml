# A hold follows two renames.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: rename-twice
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: hold a}
  - at: 2026-01-05 02:00
    remove: [Job/a]
    apply:
      - {kind: Job, name: b, command: "true", renamed_from: a, when: {at: 9:00}}
  - at: 2026-01-05 03:00
    remove: [Job/b]
    apply:
      - {kind: Job, name: c, command: "true", renamed_from: b, when: {at: 9:00}}
expect:
  - 2026-01-05 09:00 c held
