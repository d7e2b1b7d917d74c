# A start under a minute late runs even when catch_up_within is zero.
kind: Job
name: a
command: "true"
when: {at: 1:00}
catch_up_within: 0s
---
kind: Scenario
name: catch-up-zero-within
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 00:30, do: stop}
  - {at: 2026-01-05 01:00:30, do: start}
expect:
  - 2026-01-05 01:00:30 a succeeded
  - 2026-01-06 01:00 a succeeded
