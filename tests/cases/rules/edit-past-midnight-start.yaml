# The edit rule goes by business date when a start lies past midnight.
kind: Job
name: a
command: "true"
when: {at: 26:00}
---
kind: Scenario
name: edit-past-midnight-start
from: 2026-01-05 12:00
to: 2026-01-07 00:00
steps:
  - at: 2026-01-06 01:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 23:00}}
expect:
  - 2026-01-05 23:00 a missed date=2026-01-05
  - 2026-01-06 23:00 a succeeded date=2026-01-06
