# A run that ends at the instant of the next start does not overlap it.
kind: Job
name: a
command: "true"
when: {at: [1:00, 2:00]}
overlap: skip
---
kind: Scenario
name: overlap-ending-comes-first
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 02:00 a succeeded
