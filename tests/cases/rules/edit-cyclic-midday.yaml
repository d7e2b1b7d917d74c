# An edited repeat goes on from the edit and makes no earlier instance.
kind: Job
name: a
command: "true"
when: {repeat: {every: 1h, begin: 08:00, end: 12:00}}
---
kind: Scenario
name: edit-cyclic-midday
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 09:40
    apply:
      - {kind: Job, name: a, command: "true", when: {repeat: {every: 30m, begin: 08:00, end: 11:30}}}
expect:
  - 2026-01-05 08:00 a succeeded
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 10:00 a succeeded
  - 2026-01-05 10:30 a succeeded
  - 2026-01-05 11:00 a succeeded
