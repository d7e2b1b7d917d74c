# An approval keeps its stream run open over several turns.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 6:00}
jobs:
  ask: {wait_for: {approval: Fine?}}
  z: {command: "true", after: ask}
---
kind: Scenario
name: event-job-approval-over-days
from: 2026-01-05 00:00
to: 2026-01-09 00:00
steps:
  - {at: 2026-01-08 10:00, do: approve s.ask}
expect:
  - 2026-01-05 06:00 s.ask succeeded
  - 2026-01-08 10:00 s.z succeeded date=2026-01-05
