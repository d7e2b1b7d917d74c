# A draft loses its orders, and catches nothing up when it returns.
kind: Job
name: a
command: "true"
when: {at: 9:00}
catch_up: all
---
kind: Scenario
name: edit-draft-and-back
from: 2026-01-05 00:00
to: 2026-01-08 00:00
steps:
  - at: 2026-01-05 10:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 9:00}, draft: true}
  - at: 2026-01-06 10:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 9:00}, catch_up: all}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-07 09:00 a succeeded
