# An edit or rename does not let a dated condition start again for a date.
kind: Job
name: a
command: "true"
when: {at: [1:00, 5:00]}
---
kind: Job
name: c
command: "true"
after: "a[today]"
---
kind: Job
name: z
command: "true"
after: c
---
kind: Scenario
name: dated-once-after-edit
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 02:00
    remove: [Job/c]
    apply:
      - {kind: Job, name: c2, command: "true", renamed_from: c, after: "a[today] or user:x[today]"}
      - {kind: Job, name: z, command: "true", after: c2}
only: [z]
expect:
  - 2026-01-05 01:02 z succeeded
