# A start that fell due in an outage is not dropped by a later edit of the job's settings.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-in-outage-keeps-due-start
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: stop}
  - at: 2026-01-05 10:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 9:00}, timeout: 1h}
  - {at: 2026-01-05 12:00, do: start}
expect:
  - 2026-01-05 12:00 a succeeded
