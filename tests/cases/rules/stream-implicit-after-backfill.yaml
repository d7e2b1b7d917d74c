# A run for another date does not use up the period's stream run.
kind: Stream
name: s
jobs:
  a: {command: "true", after: "event:e"}
---
kind: Scenario
name: stream-implicit-after-backfill
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit e}
  - {at: 2026-01-06 01:00, do: run s --date 2026-01-05}
  - {at: 2026-01-06 03:00, do: emit e}
expect:
  - 2026-01-05 01:00 s.a succeeded date=2026-01-05
  - 2026-01-06 01:00 s.a succeeded date=2026-01-05
  - 2026-01-06 03:00 s.a succeeded date=2026-01-06
