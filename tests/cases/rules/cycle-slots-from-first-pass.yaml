# Slots count from a late first pass, and none begins at the end.
kind: Job
name: a
command: "true"
when: {at: 8:05}
cycle: {every: 10m, begin: 08:00, end: 08:35}
---
kind: Job
name: b
command: "true"
when: {at: 7:00}
cycle: {pause: 10m, begin: 08:00, limit: 3}
---
kind: Job
name: z
command: "true"
after: a
---
kind: Scenario
name: cycle-slots-from-first-pass
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 08:05 a succeeded
  - 2026-01-05 08:15 a succeeded
  - 2026-01-05 08:25 a succeeded
  - 2026-01-05 08:26 z succeeded
  - 2026-01-05 08:00 b succeeded
  - 2026-01-05 08:11 b succeeded
  - 2026-01-05 08:22 b succeeded
