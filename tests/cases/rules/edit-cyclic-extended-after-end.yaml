# A repeat that is extended after its last instance goes on.
kind: Job
name: a
command: "true"
when: {repeat: {every: 1h, begin: 08:00, end: 10:00}}
---
kind: Scenario
name: edit-cyclic-extended-after-end
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 10:30
    apply:
      - {kind: Job, name: a, command: "true", when: {repeat: {every: 1h, begin: 08:00, end: 13:00}}}
expect:
  - 2026-01-05 08:00 a succeeded
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 11:00 a succeeded
  - 2026-01-05 12:00 a succeeded
