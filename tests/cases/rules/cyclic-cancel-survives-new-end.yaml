# A cancelled cyclic order stays cancelled when its end is edited.
kind: Job
name: a
command: "true"
when: {repeat: {every: 1h, begin: 08:00, end: 12:00}}
---
kind: Scenario
name: cyclic-cancel-survives-new-end
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:10, do: plan cancel --schedule a --date 2026-01-05}
  - at: 2026-01-05 08:20
    apply:
      - {kind: Job, name: a, command: "true", when: {repeat: {every: 1h, begin: 08:00, end: 11:00}}}
expect:
  - 2026-01-05 08:00 a succeeded
