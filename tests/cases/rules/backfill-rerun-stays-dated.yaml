# A rerun or mark of a run for another date still satisfies only dated tests.
kind: Job
name: a
command: "true"
---
kind: Job
name: plain
command: "true"
after: a
---
kind: Scenario
name: backfill-rerun-stays-dated
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 02:00, do: run a --date 2026-01-02}
  - {at: 2026-01-05 03:00, do: mark a succeeded}
  - {at: 2026-01-05 04:00, do: rerun a}
expect:
  - 2026-01-05 02:00 a succeeded date=2026-01-02
  - 2026-01-05 04:00 a succeeded date=2026-01-02
