# A cycle caught up midway counts its slots from its first pass.
kind: Job
name: a
command: "true"
when: {at: 8:00}
cycle: {every: 20m, begin: 08:00, end: 09:00}
---
kind: Scenario
name: catch-up-cycle-midway
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 07:00, do: stop}
  - {at: 2026-01-05 08:25, do: start}
expect:
  - 2026-01-05 08:25 a succeeded
  - 2026-01-05 08:45 a succeeded
