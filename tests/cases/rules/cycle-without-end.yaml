# A cycle with no end stops with its day, and does not block the next.
kind: Job
name: a
command: "true"
when: {at: 8:00}
cycle: {every: 10h}
---
kind: Scenario
name: cycle-without-end
from: 2026-01-05 00:00
to: 2026-01-07 00:00
expect:
  - 2026-01-05 08:00 a succeeded
  - 2026-01-05 18:00 a succeeded
  - 2026-01-06 08:00 a succeeded
  - 2026-01-06 18:00 a succeeded
