# Each instance of a held repeat is recorded held.
kind: Job
name: a
command: "true"
when: {repeat: {every: 1h, begin: 08:00, end: 11:00}}
---
kind: Scenario
name: cyclic-held-instances
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: hold a}
  - {at: 2026-01-05 09:30, do: release a}
expect:
  - 2026-01-05 08:00 a held
  - 2026-01-05 09:00 a held
  - 2026-01-05 10:00 a succeeded
