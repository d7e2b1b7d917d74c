# A start under a minute late runs even with catch_up none.
kind: Job
name: a
command: "true"
when: {at: 9:00}
catch_up: none
---
kind: Job
name: b
command: "true"
when: {at: 8:59:30}
catch_up: none
---
kind: Scenario
name: catch-up-under-a-minute
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: stop}
  - {at: 2026-01-05 09:00:45, do: start}
expect:
  - 2026-01-05 09:00:45 a succeeded
  - 2026-01-05 08:59:30 b missed
