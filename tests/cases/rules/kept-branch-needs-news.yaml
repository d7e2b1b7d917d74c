# A posting that belongs to no true branch starts nothing.
kind: Job
name: c
command: "true"
after: "user:a or (user:b and user:c)"
keep: {"user:a": always}
---
kind: Scenario
name: kept-branch-needs-news
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: post a}
  - {at: 2026-01-05 02:00, do: post b}
  - {at: 2026-01-05 03:00, do: post c}
  - {at: 2026-01-05 04:00, do: post a}
expect:
  - 2026-01-05 01:00 c succeeded
  - 2026-01-05 03:00 c succeeded
  - 2026-01-05 04:00 c succeeded
