# A revision comes before a start at the same instant.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Job
name: b
command: "true"
when: {at: 12:00}
---
kind: Scenario
name: edit-at-the-start-instant
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 09:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 10:00}}
      - {kind: Job, name: b, command: "true", when: {at: 9:00}}
expect:
  - 2026-01-05 10:00 a succeeded
  - 2026-01-05 09:00 b succeeded
