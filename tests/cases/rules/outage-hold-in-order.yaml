# A hold and release within an outage are applied before catch-up.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Job
name: b
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: outage-hold-in-order
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 06:00, do: stop}
  - {at: 2026-01-05 07:00, do: hold a}
  - {at: 2026-01-05 09:30, do: release a}
  - {at: 2026-01-05 09:40, do: hold b}
  - {at: 2026-01-05 10:00, do: start}
expect:
  - 2026-01-05 10:00 a succeeded
  - 2026-01-05 09:00 b held
