# An event of a later branch starts one run while a kept first branch holds.
kind: Job
name: c
command: "true"
after: "user:a or event:e"
keep: {"user:a": always}
---
kind: Scenario
name: kept-first-branch-and-events
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: post a}
  - {at: 2026-01-05 02:00, do: emit e}
  - {at: 2026-01-05 03:00, do: emit e}
expect:
  - 2026-01-05 01:00 c succeeded
  - 2026-01-05 02:00 c succeeded
  - 2026-01-05 03:00 c succeeded
