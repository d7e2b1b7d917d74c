# A cycle whose hours went by in an outage is missed.
{kind: Job, name: a, command: "true", when: {at: 8:00}, cycle: {every: 10m, end: 09:00}}
---
kind: Scenario
name: cycle-caught-up-after-its-end
from: 2026-01-05 00:00
to: 2026-01-05 12:00
steps:
  - {at: 2026-01-05 07:00, do: stop}
  - {at: 2026-01-05 10:00, do: start}
expect:
  - 2026-01-05 08:00 a missed
