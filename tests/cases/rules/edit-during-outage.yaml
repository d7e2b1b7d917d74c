# An edit made in an outage catches up no start of the new schedule from before it.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-during-outage
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: stop}
  - at: 2026-01-05 10:00
    apply:
      - {kind: Job, name: b, command: "true", when: {at: [8:00, 11:00]}, catch_up: all}
  - {at: 2026-01-05 12:00, do: start}
expect:
  - 2026-01-05 12:00 a succeeded
  - 2026-01-05 12:00 b succeeded
