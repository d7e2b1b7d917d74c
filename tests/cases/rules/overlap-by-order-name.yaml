# Runs with different order names do not overlap each other.
kind: Job
name: a
command: "true"
overlap: skip
---
kind: Schedule
name: s
run: a
when: {at: [1:00, 1:30]}
orders: {x: {}, y: {}}
---
kind: Scenario
name: overlap-by-order-name
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 01:30 a skipped
  - 2026-01-05 01:30 a skipped
