# A job that ends in an outage is collected, and its dependant starts with its date.
kind: Job
name: a
command: "true"
when: {at: 23:00}
---
kind: Job
name: b
command: "true"
after: a
---
kind: Scenario
name: outage-collects-exit-codes
from: 2026-01-05 00:00
to: 2026-01-06 12:00
outcomes:
  a: {takes: 30m}
steps:
  - {at: 2026-01-05 23:10, do: stop}
  - {at: 2026-01-06 02:00, do: start}
expect:
  - 2026-01-05 23:00 a succeeded
  - 2026-01-06 02:00 b succeeded date=2026-01-05
