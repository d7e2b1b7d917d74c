# An approval given in an outage releases the flow afterwards.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  ask: {wait_for: {approval: Fine?}, timeout: 2h}
  z: {command: "true", after: ask}
---
kind: Scenario
name: approve-in-outage
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 06:30, do: stop}
  - {at: 2026-01-05 07:00, do: approve s.ask}
  - {at: 2026-01-05 10:00, do: start}
expect:
  - 2026-01-05 06:00 s.ask succeeded
  - 2026-01-05 10:00 s.z succeeded
