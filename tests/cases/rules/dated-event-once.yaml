# A dated event starts its job once for each date.
kind: Job
name: c
command: "true"
after: "event:e[today]"
---
kind: Scenario
name: dated-event-once
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit e}
  - {at: 2026-01-05 02:00, do: emit e}
  - {at: 2026-01-05 03:00, do: stop}
  - {at: 2026-01-05 04:00, do: start}
  - {at: 2026-01-05 05:00, do: emit e}
  - {at: 2026-01-06 01:00, do: emit e}
expect:
  - 2026-01-05 01:00 c succeeded
  - 2026-01-06 01:00 c succeeded
