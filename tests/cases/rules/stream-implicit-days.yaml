# A stream with no start of its own opens only on its days.
kind: Stream
name: s
days: {weekdays: tue}
jobs:
  a: {command: "true", after: "event:e"}
---
kind: Scenario
name: stream-implicit-days
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit e}
  - {at: 2026-01-06 03:00, do: emit e}
expect:
  - 2026-01-06 03:00 s.a succeeded
