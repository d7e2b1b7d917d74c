# Delayed starts do not skip each other when the first reaches the queue.
kind: Job
name: a
command: "true"
when: {at: [1:00, 1:10]}
delay: 30m
overlap: skip
---
kind: Job
name: b
command: "true"
when: {at: [1:00, 1:10, 1:20]}
delay: 30m
---
kind: Scenario
name: overlap-skip-with-delay
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 01:30 a succeeded
  - 2026-01-05 01:40 a succeeded
  - 2026-01-05 01:30 b succeeded
  - 2026-01-05 01:40 b succeeded
  - 2026-01-05 01:50 b succeeded
