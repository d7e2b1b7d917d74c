# A stream added after its event was raised opens when applied.
kind: Job
name: other
command: "true"
---
kind: Scenario
name: implicit-added-after-event
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit e}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Stream, name: u, jobs: {a: {command: "true", after: "event:e"}}}
expect:
  - 2026-01-05 02:00 u.a succeeded
