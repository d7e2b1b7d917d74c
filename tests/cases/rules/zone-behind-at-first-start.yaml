# Yesterday's start that is still to come is planned at the first start.
kind: Job
name: a
command: "true"
---
kind: Schedule
name: s
run: a
timezone: Pacific/Pago_Pago
when: {at: 47:00}
---
kind: Scenario
name: zone-behind-at-first-start
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 10:00 a succeeded date=2026-01-03
