# A downstream rerun repeats a scheduled job that waited for it.
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Job
name: b
command: "true"
after: "a[today]"
when: {calendar: weekdays, at: 4:00}
---
kind: Scenario
name: rerun-downstream-scheduled-follower
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: rerun a --downstream}
only: [b]
expect:
  - 2026-01-05 04:00 b succeeded
  - 2026-01-05 08:01 b succeeded
