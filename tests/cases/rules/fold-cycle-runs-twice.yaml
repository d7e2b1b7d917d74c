# A cycle follows elapsed time through the autumn fold.
kind: Settings
timezone: Europe/Berlin
---
kind: Job
name: a
command: "true"
when: {at: 1:00}
cycle: {every: 1h, begin: 01:00, end: 04:00}
---
kind: Scenario
name: fold-cycle-runs-twice
from: 2026-10-25 00:00
to: 2026-10-26 00:00
expect:
  - 2026-10-24T23:00Z a succeeded
  - 2026-10-25T00:00Z a succeeded
  - 2026-10-25T01:00Z a succeeded
  - 2026-10-25T02:00Z a succeeded
