# A start exactly catch_up_within old is still caught up.
kind: Job
name: a
command: "true"
when: {at: 1:00}
catch_up_within: 2h
---
kind: Job
name: b
command: "true"
when: {at: 1:00}
catch_up_within: 119m
---
kind: Scenario
name: catch-up-within-boundary
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 00:30, do: stop}
  - {at: 2026-01-05 03:00, do: start}
expect:
  - 2026-01-05 03:00 a succeeded
  - 2026-01-05 01:00 b missed
