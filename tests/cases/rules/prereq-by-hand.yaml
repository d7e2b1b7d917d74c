# A term set by hand can complete a condition.
kind: Job
name: a
command: "true"
---
kind: Job
name: c
command: "true"
after: "a and user:y"
---
kind: Scenario
name: prereq-by-hand
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: post y}
  - {at: 2026-01-05 02:00, do: prereq c a succeeded}
expect:
  - 2026-01-05 02:00 c succeeded
