# Where midnight does not exist, the day's start runs when the gap ends.
kind: Settings
timezone: America/Santiago
---
kind: Job
name: a
command: "true"
when: {at: 0:00}
---
kind: Scenario
name: gap-at-midnight
from: 2026-09-05 12:00
to: 2026-09-07 12:00
expect:
  - 2026-09-06T04:00Z a succeeded date=2026-09-06
  - 2026-09-07T03:00Z a succeeded date=2026-09-07
