# A new period_begin decides when a waiting stream run expires.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 8:00}
jobs:
  a: {command: "true", after: "event:e"}
---
kind: Scenario
name: period-begin-edit-turn
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - at: 2026-01-05 12:00
    apply:
      - {kind: Settings, period_begin: "06:00"}
expect:
  - 2026-01-06 06:00 s.a unmet date=2026-01-05
