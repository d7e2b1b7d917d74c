# An event raised in an outage counts for the period in which it was raised.
kind: Job
name: b
command: "true"
after: "event:e"
days: {weekdays: mon}
---
kind: Scenario
name: outage-event-keeps-its-period
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 20:00, do: stop}
  - {at: 2026-01-05 22:00, do: emit e}
  - {at: 2026-01-06 01:00, do: emit e}
  - {at: 2026-01-06 02:00, do: start}
expect:
  - 2026-01-06 02:00 b succeeded date=2026-01-05
