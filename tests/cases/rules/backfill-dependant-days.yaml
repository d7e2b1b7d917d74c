# A backfill's reaction goes by the days of its own date.
kind: Job
name: a
command: "true"
---
kind: Job
name: b
command: "true"
after: "a[today]"
days: {weekdays: fri}
---
kind: Job
name: c
command: "true"
after: "a[today]"
days: {weekdays: mon}
---
kind: Scenario
name: backfill-dependant-days
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: run a --date 2026-01-02}
only: [b, c]
expect:
  - 2026-01-05 01:01 b succeeded date=2026-01-02
