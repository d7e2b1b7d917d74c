# A backfill of a job with overlap skip runs every date.
kind: Job
name: a
command: "true"
overlap: skip
---
kind: Scenario
name: backfill-skip-all-dates
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: backfill a --from 2026-01-01 --to 2026-01-03}
expect:
  - 2026-01-05 01:00 a succeeded date=2026-01-01
  - 2026-01-05 01:01 a succeeded date=2026-01-02
  - 2026-01-05 01:02 a succeeded date=2026-01-03
