# Each business date may have one start waiting.
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Scenario
name: overlap-queues-one-per-date
from: 2026-01-05 00:00
to: 2026-01-07 12:00
outcomes:
  a: [{takes: 50h}, {takes: 1m}]
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-07 03:00 a succeeded date=2026-01-06
  - 2026-01-07 03:01 a succeeded date=2026-01-07
