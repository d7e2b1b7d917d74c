# A cancelled order does not count as the newest start.
kind: Job
name: a
command: "true"
when: {at: 9:00}
catch_up_within: 3d
---
kind: Scenario
name: catch-up-after-cancelled-newest
from: 2026-01-05 00:00
to: 2026-01-06 12:00
steps:
  - {at: 2026-01-05 01:00, do: plan cancel --schedule a --date 2026-01-06}
  - {at: 2026-01-05 06:00, do: stop}
  - {at: 2026-01-06 10:00, do: start}
expect:
  - 2026-01-06 10:00 a succeeded date=2026-01-05
