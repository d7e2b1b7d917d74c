# A run for another date does not use up today's omit of a dependant.
kind: Job
name: a
command: "true"
when: {at: 6:00}
---
kind: Job
name: b
command: "true"
after: "a[today]"
---
kind: Scenario
name: omit-not-used-by-backfill
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: omit b}
  - {at: 2026-01-05 02:00, do: run a --date 2026-01-02}
expect:
  - 2026-01-05 02:00 a succeeded date=2026-01-02
  - 2026-01-05 02:01 b succeeded date=2026-01-02
  - 2026-01-05 06:00 a succeeded
  - 2026-01-05 06:01 b omitted
