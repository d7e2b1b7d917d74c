# Received prerequisites follow a rename of the job that waits and of the job awaited.
kind: Job
name: a
command: "true"
---
kind: Job
name: b
command: "true"
---
kind: Job
name: c
command: "true"
after: a and b
---
kind: Scenario
name: rename-keeps-prerequisites
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: run a}
  - at: 2026-01-05 02:00
    remove: [Job/a, Job/c]
    apply:
      - {kind: Job, name: a2, command: "true", renamed_from: a}
      - {kind: Job, name: c2, command: "true", renamed_from: c, after: a2 and b}
  - {at: 2026-01-05 03:00, do: run b}
only: [c2]
expect:
  - 2026-01-05 03:01 c2 succeeded
