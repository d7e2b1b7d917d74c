# A cycle may end the next morning.
kind: Job
name: a
command: "true"
when: {days: {weekdays: mon}, at: 23:00}
cycle: {every: 1h, begin: 23:00, end: 02:00}
---
kind: Scenario
name: cycle-overnight
from: 2026-01-05 00:00
to: 2026-01-07 00:00
expect:
  - 2026-01-05 23:00 a succeeded date=2026-01-05
  - 2026-01-06 00:00 a succeeded date=2026-01-05
  - 2026-01-06 01:00 a succeeded date=2026-01-05
