# An edit late in a long outage does not drop the old schedule's starts.
kind: Settings
plan_days: 1
submit_days: 1
---
kind: Job
name: a
command: "true"
when: {at: 9:00}
catch_up: all
catch_up_within: 10d
---
kind: Scenario
name: catch-up-long-outage-with-edit
from: 2026-01-05 00:00
to: 2026-01-09 12:00
steps:
  - {at: 2026-01-05 10:00, do: stop}
  - at: 2026-01-09 05:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 10:00}, catch_up: all, catch_up_within: 10d}
  - {at: 2026-01-09 06:00, do: start}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-09 06:00 a succeeded date=2026-01-06
  - 2026-01-09 06:01 a succeeded date=2026-01-07
  - 2026-01-09 06:02 a succeeded date=2026-01-08
  - 2026-01-09 10:00 a succeeded date=2026-01-09
