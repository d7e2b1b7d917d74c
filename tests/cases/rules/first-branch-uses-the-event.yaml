# Only the first branch that holds uses up its events.
kind: Job
name: c
command: "true"
after: "event:a and event:go or event:b and event:go"
---
kind: Scenario
name: first-branch-uses-the-event
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit b}
  - {at: 2026-01-05 02:00, do: emit a}
  - {at: 2026-01-05 03:00, do: emit go}
  - {at: 2026-01-05 04:00, do: emit go}
  - {at: 2026-01-05 05:00, do: emit go}
expect:
  - 2026-01-05 03:00 c succeeded
  - 2026-01-05 04:00 c succeeded
