# A new target gets no start from before the edit.
kind: Job
name: a
command: "true"
---
kind: Job
name: b
command: "true"
---
kind: Schedule
name: s
run: a
when: {at: 9:00}
catch_up: all
---
kind: Scenario
name: edit-adds-a-target
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - at: 2026-01-05 10:00
    apply:
      - {kind: Schedule, name: s, run: [a, b], when: {at: 9:00}, catch_up: all}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-06 09:00 a succeeded
  - 2026-01-06 09:00 b succeeded
