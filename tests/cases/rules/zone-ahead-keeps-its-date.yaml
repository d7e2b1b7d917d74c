# A schedule in a zone ahead of Settings keeps its own date, and so do its reactions.
kind: Job
name: a
command: "true"
---
kind: Job
name: b
command: "true"
after: "a[today]"
---
kind: Job
name: c
command: "true"
after: a
---
kind: Schedule
name: s
run: a
timezone: Pacific/Auckland
when: {days: {weekdays: tue}, at: 6:00}
---
kind: Scenario
name: zone-ahead-keeps-its-date
from: 2026-01-05 00:00
to: 2026-01-07 00:00
expect:
  - 2026-01-05 17:00 a succeeded date=2026-01-06
  - 2026-01-05 17:01 b succeeded date=2026-01-06
  - 2026-01-05 17:01 c succeeded date=2026-01-06
