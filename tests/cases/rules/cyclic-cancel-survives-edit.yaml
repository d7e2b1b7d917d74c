# A cancelled cyclic order stays cancelled when another day is added to its schedule.
kind: Job
name: a
command: "true"
when: {days: {weekdays: mon}, repeat: {every: 1h, begin: 08:00, end: 11:00}}
---
kind: Scenario
name: cyclic-cancel-survives-edit
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:10, do: plan cancel --schedule a --date 2026-01-05}
  - at: 2026-01-05 08:20
    apply:
      - {kind: Job, name: a, command: "true", when: {days: {weekdays: [mon, fri]}, repeat: {every: 1h, begin: 08:00, end: 11:00}}}
expect:
  - 2026-01-05 08:00 a succeeded
