# Adding a target while the time moves does not repeat the old target's work.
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
---
kind: Scenario
name: edit-target-and-time
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 10:00
    apply:
      - {kind: Schedule, name: s, run: [a, b], when: {at: 11:00}}
only: [a]
expect:
  - 2026-01-05 09:00 a succeeded
