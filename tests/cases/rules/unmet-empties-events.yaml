# An unmet start empties the event queues.
kind: Job
name: c
command: "true"
after: "event:a and event:b"
when: {calendar: weekdays, at: 9:00}
---
kind: Scenario
name: unmet-empties-events
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit a}
  - {at: 2026-01-05 02:00, do: emit a}
  - {at: 2026-01-06 01:00, do: emit b}
expect:
  - 2026-01-05 09:00 c unmet
  - 2026-01-06 09:00 c unmet
