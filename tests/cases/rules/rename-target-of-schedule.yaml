# Renaming the target while its start moves does not repeat the day's work.
kind: Job
name: a
command: "true"
---
kind: Schedule
name: s
run: a
when: {at: 9:00}
---
kind: Job
name: z
command: "true"
after: a
---
kind: Scenario
name: rename-target-of-schedule
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 10:00
    remove: [Job/a]
    apply:
      - {kind: Job, name: b, command: "true", renamed_from: a}
      - {kind: Schedule, name: s, run: b, when: {at: 11:00}}
      - {kind: Job, name: z, command: "true", after: b}
only: [z]
expect:
  - 2026-01-05 09:01 z succeeded
