# An order at the same instant in another zone has not moved.
kind: Job
name: a
command: "true"
---
kind: Schedule
name: s
run: a
when: {at: 9:00}
---
kind: Scenario
name: edit-same-instant-other-zone
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan cancel --schedule s --date 2026-01-06}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Schedule, name: s, run: a, timezone: Europe/Berlin, when: {at: 10:00}}
expect:
  - 2026-01-05 09:00 a succeeded
