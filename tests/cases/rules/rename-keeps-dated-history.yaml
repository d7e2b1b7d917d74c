# A dated test finds a run made under the old name.
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Scenario
name: rename-keeps-dated-history
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 02:00
    remove: [Job/a]
    apply:
      - {kind: Job, name: a2, command: "true", renamed_from: a, when: {at: 1:00}}
      - {kind: Job, name: c, command: "true", after: "a2[today]", when: {calendar: weekdays, at: 5:00}}
only: [c]
expect:
  - 2026-01-05 05:00 c succeeded
