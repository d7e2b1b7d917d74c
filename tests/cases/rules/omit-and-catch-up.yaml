# The omit goes to the oldest start of an outage.
kind: Job
name: a
command: "true"
when: {at: 6:00}
---
kind: Scenario
name: omit-and-catch-up
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: omit a}
  - {at: 2026-01-05 02:00, do: stop}
  - {at: 2026-01-06 08:00, do: start}
expect:
  - 2026-01-05 06:00 a missed
  - 2026-01-06 08:00 a succeeded
