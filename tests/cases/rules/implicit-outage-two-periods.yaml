# Events of two periods in one outage each open a stream run.
kind: Stream
name: u
jobs:
  a: {command: "true", after: "event:e"}
---
kind: Scenario
name: implicit-outage-two-periods
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 21:00, do: stop}
  - {at: 2026-01-05 22:00, do: emit e}
  - {at: 2026-01-06 01:00, do: emit e}
  - {at: 2026-01-06 02:00, do: start}
expect:
  - 2026-01-06 02:00 u.a succeeded date=2026-01-05
  - 2026-01-06 02:01 u.a succeeded date=2026-01-06
