# A rename that is reverted keeps the hold and repeats nothing.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: rename-and-back
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 10:00, do: hold a}
  - at: 2026-01-05 11:00
    remove: [Job/a]
    apply:
      - {kind: Job, name: b, command: "true", renamed_from: a, when: {at: 9:00}}
  - at: 2026-01-05 12:00
    remove: [Job/b]
    apply:
      - {kind: Job, name: a, command: "true", renamed_from: b, when: {at: 15:00}}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-06 15:00 a held
