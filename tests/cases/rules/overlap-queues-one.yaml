# One scheduled start of a date waits; manual runs always queue.
kind: Job
name: a
command: "true"
when: {at: [1:00, 1:10, 1:20]}
---
kind: Scenario
name: overlap-queues-one
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h}
steps:
  - {at: 2026-01-05 01:05, do: run a}
  - {at: 2026-01-05 01:30, do: run a}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 02:00 a succeeded
  - 2026-01-05 03:00 a succeeded
  - 2026-01-05 01:20 a skipped
  - 2026-01-05 04:00 a succeeded
