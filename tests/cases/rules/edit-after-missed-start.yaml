# A start that was missed and is moved later runs.
kind: Job
name: a
command: "true"
when: {at: 9:00}
catch_up: none
---
kind: Scenario
name: edit-after-missed-start
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: stop}
  - {at: 2026-01-05 09:30, do: start}
  - at: 2026-01-05 10:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 11:00}, catch_up: none}
expect:
  - 2026-01-05 09:00 a missed
  - 2026-01-05 11:00 a succeeded
