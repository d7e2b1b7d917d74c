# A repeat follows elapsed time through the spring gap.
kind: Settings
timezone: Europe/Berlin
---
kind: Job
name: a
command: "true"
when: {repeat: {every: 45m, begin: 01:00, end: 04:00}}
---
kind: Job
name: c
command: "true"
when: {cron: "30 * * * *"}
---
kind: Scenario
name: repeat-in-gap
from: 2026-03-29 01:00
to: 2026-03-29 04:00
expect:
  - 2026-03-29T00:00Z a succeeded
  - 2026-03-29T00:45Z a succeeded
  - 2026-03-29T01:30Z a succeeded
  - 2026-03-29T00:30Z c succeeded
  - 2026-03-29T01:30Z c succeeded
