# A start due in an outage is caught up under the job's new name.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: rename-in-outage
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: stop}
  - at: 2026-01-05 10:00
    remove: [Job/a]
    apply:
      - {kind: Job, name: b, command: "true", renamed_from: a, when: {at: 9:00}}
  - {at: 2026-01-05 12:00, do: start}
expect:
  - 2026-01-05 12:00 b succeeded
