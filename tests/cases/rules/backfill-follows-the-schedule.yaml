# A backfill runs the dates that the job's schedule selects.
kind: Job
name: a
command: "true"
when: {calendar: weekdays, at: 23:00}
---
kind: Scenario
name: backfill-follows-the-schedule
from: 2026-01-05 00:00
to: 2026-01-05 12:00
steps:
  - {at: 2026-01-05 01:00, do: backfill a --from 2026-01-02 --to 2026-01-04}
expect:
  - 2026-01-05 01:00 a succeeded date=2026-01-02
