# An event term that is always kept starts one run for each posting.
kind: Job
name: c
command: "true"
after: "event:f and user:go"
keep: {"event:f": always}
---
kind: Job
name: d
command: "true"
after: "event:f"
keep: always
---
kind: Scenario
name: kept-event-does-not-loop
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit f}
  - {at: 2026-01-05 03:00, do: post go}
  - {at: 2026-01-05 04:00, do: post go}
expect:
  - 2026-01-05 01:00 d succeeded
  - 2026-01-05 03:00 c succeeded
  - 2026-01-05 04:00 c succeeded
