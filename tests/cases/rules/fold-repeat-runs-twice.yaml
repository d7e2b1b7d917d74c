# A repeat follows elapsed time through the autumn fold.
kind: Settings
timezone: Europe/Berlin
---
kind: Job
name: a
command: "true"
when: {repeat: {every: 1h, begin: 01:00, end: 04:00}}
---
kind: Job
name: b
command: "true"
when: {cron: "30 1-3 * * *"}
---
kind: Scenario
name: fold-repeat-runs-twice
from: 2026-10-25 00:00
to: 2026-10-26 00:00
expect:
  - 2026-10-24T23:00Z a succeeded
  - 2026-10-25T00:00Z a succeeded
  - 2026-10-25T01:00Z a succeeded
  - 2026-10-25T02:00Z a succeeded
  - 2026-10-24T23:30Z b succeeded
  - 2026-10-25T00:30Z b succeeded
  - 2026-10-25T02:30Z b succeeded
