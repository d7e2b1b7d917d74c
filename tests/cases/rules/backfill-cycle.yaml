# A cycle for an earlier date makes a pass.
kind: Job
name: a
command: "true"
when: {at: 8:00}
cycle: {every: 10m, begin: 08:00, end: 08:20}
---
kind: Scenario
name: backfill-cycle
from: 2026-01-05 00:00
to: 2026-01-05 07:00
steps:
  - {at: 2026-01-05 01:00, do: run a --date 2026-01-02}
expect:
  - 2026-01-05 01:00 a succeeded date=2026-01-02
