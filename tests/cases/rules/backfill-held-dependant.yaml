# A backfill's reaction on a held job waits, with its date.
kind: Job
name: a
command: "true"
---
kind: Job
name: b
command: "true"
after: "a[today]"
---
kind: Scenario
name: backfill-held-dependant
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 00:30, do: hold b}
  - {at: 2026-01-05 01:00, do: run a --date 2026-01-02}
  - {at: 2026-01-05 02:00, do: run a}
  - {at: 2026-01-05 03:00, do: release b}
only: [b]
expect:
  - 2026-01-05 03:00 b succeeded date=2026-01-02
  - 2026-01-05 03:01 b succeeded date=2026-01-05
