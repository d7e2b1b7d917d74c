# Reverting a rename is a rename back: the hold follows both ways.
{kind: Job, name: a, command: "true", when: {at: 18:00}}
---
kind: Scenario
name: rename-reverted
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 10:00, do: hold a}
  - at: 2026-01-05 11:00
    apply: [{kind: Job, name: b, command: "true", renamed_from: a, when: {at: 18:00}}]
    remove: [Job/a]
  - at: 2026-01-05 12:00
    apply: [{kind: Job, name: a, command: "true", when: {at: 18:00}}]
    remove: [Job/b]
expect:
  - 2026-01-05 18:00 a held
