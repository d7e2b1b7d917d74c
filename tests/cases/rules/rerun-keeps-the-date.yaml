# A rerun on a later day keeps its business date, and its dependant takes that date.
kind: Job
name: a
command: "true"
when: {days: {weekdays: mon}, at: 23:00}
---
kind: Job
name: b
command: "true"
after: a
---
kind: Scenario
name: rerun-keeps-the-date
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-06 08:00, do: rerun a}
expect:
  - 2026-01-05 23:00 a failed
  - 2026-01-06 08:00 a succeeded date=2026-01-05
  - 2026-01-06 08:01 b succeeded date=2026-01-05
