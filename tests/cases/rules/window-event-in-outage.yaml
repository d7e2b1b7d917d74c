# An event raised in the window during an outage does not start the job after it has closed.
kind: Job
name: c
command: "true"
after: "event:e"
window: {begin: 08:00, end: 10:00}
---
kind: Scenario
name: window-event-in-outage
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 07:30, do: stop}
  - {at: 2026-01-05 09:00, do: emit e}
  - {at: 2026-01-05 15:00, do: start}
expect:
  - 2026-01-06 08:00 c succeeded
