# A start due as the scheduler returns is the newest.
kind: Job
name: a
command: "true"
when: {at: [1:00, 5:00]}
---
kind: Scenario
name: catch-up-and-start-on-time
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 00:30, do: stop}
  - {at: 2026-01-05 05:00, do: start}
expect:
  - 2026-01-05 01:00 a missed
  - 2026-01-05 05:00 a succeeded
