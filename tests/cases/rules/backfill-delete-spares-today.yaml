# A run for another date deletes none of today's events.
kind: Job
name: d
command: "true"
out: {delete: "event:e"}
---
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true", after: "event:e"}
---
kind: Scenario
name: backfill-delete-spares-today
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit e}
  - {at: 2026-01-05 02:00, do: run d --date 2026-01-02}
only: [s.a]
expect:
  - 2026-01-05 06:00 s.a succeeded
