# A run for yesterday meets a start that waits on a dated test.
kind: Job
name: a
command: "true"
---
kind: Job
name: w
command: "true"
after: "a[yesterday]"
when: {calendar: weekdays, at: 1:00}
wait: 5h
---
kind: Job
name: z
command: "true"
after: w
---
kind: Scenario
name: backfill-meets-a-waiting-start
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 02:00, do: run a --date 2026-01-04}
expect:
  - 2026-01-05 02:00 a succeeded date=2026-01-04
  - 2026-01-05 02:01 w succeeded date=2026-01-05
  - 2026-01-05 02:02 z succeeded date=2026-01-05
