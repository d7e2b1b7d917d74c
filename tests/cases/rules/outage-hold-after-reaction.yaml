# A hold given later in an outage stops a reaction from starting.
kind: Job
name: b
command: "true"
after: "event:e"
---
kind: Scenario
name: outage-hold-after-reaction
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: stop}
  - {at: 2026-01-05 02:00, do: emit e}
  - {at: 2026-01-05 03:00, do: hold b}
  - {at: 2026-01-05 04:00, do: start}
  - {at: 2026-01-05 06:00, do: release b}
expect:
  - 2026-01-05 06:00 b succeeded
