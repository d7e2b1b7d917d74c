# An or inside an and uses up one event of its first true side.
kind: Job
name: c
command: "true"
after: "(event:a or event:b) and user:go"
---
kind: Scenario
name: nested-or-uses-one-event
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit b}
  - {at: 2026-01-05 02:00, do: emit a}
  - {at: 2026-01-05 03:00, do: post go}
  - {at: 2026-01-05 04:00, do: post go}
  - {at: 2026-01-05 05:00, do: post go}
expect:
  - 2026-01-05 03:00 c succeeded
  - 2026-01-05 04:00 c succeeded
