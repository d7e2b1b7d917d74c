# A future start that is moved and moved back runs once.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-there-and-back
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - at: 2026-01-05 05:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 12:00}}
  - at: 2026-01-05 06:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 9:00}}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-06 09:00 a succeeded
