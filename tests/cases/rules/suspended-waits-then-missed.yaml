# A suspended order starts on resume, or is missed after catch_up_within.
kind: Job
name: a
command: "true"
when: {at: 9:00}
catch_up_within: 2h
catch_up: none
---
kind: Scenario
name: suspended-waits-then-missed
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan suspend --schedule a --date 2026-01-05}
  - {at: 2026-01-05 01:00, do: plan suspend --schedule a --date 2026-01-06}
  - {at: 2026-01-05 10:30, do: plan resume --schedule a --date 2026-01-05}
expect:
  - 2026-01-05 10:30 a succeeded
  - 2026-01-06 09:00 a missed
