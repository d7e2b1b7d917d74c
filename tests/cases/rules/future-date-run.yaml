# A run for tomorrow does not replace tomorrow's scheduled start.
kind: Job
name: a
command: "true"
when: {at: 6:00}
---
kind: Job
name: d
command: "true"
after: "a[today]"
---
kind: Scenario
name: future-date-run
from: 2026-01-05 12:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 13:00, do: run a --date 2026-01-06}
expect:
  - 2026-01-05 13:00 a succeeded date=2026-01-06
  - 2026-01-05 13:01 d succeeded date=2026-01-06
  - 2026-01-06 06:00 a succeeded date=2026-01-06
