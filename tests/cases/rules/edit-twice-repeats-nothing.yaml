# Two edits on one day still do not repeat its work.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-twice-repeats-nothing
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - at: 2026-01-05 09:30
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 12:00}}
  - at: 2026-01-05 10:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 14:00}}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-06 14:00 a succeeded
