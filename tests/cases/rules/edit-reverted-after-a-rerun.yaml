# A start that was missed by an edit and then rerun counts as done when the edit is reverted.
{kind: Job, name: a, command: "true", when: {at: 18:00}}
---
kind: Scenario
name: edit-reverted-after-a-rerun
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 12:00
    apply: [{kind: Job, name: a, command: "true", when: {at: 9:00}}]
  - {at: 2026-01-05 13:00, do: rerun a}
  - at: 2026-01-05 14:00
    apply: [{kind: Job, name: a, command: "true", when: {at: 18:00}}]
expect:
  - 2026-01-05 09:00 a missed
  - 2026-01-05 13:00 a succeeded
