# Each caught-up date starts its own reaction.
kind: Job
name: a
command: "true"
when: {at: 1:00}
catch_up: all
catch_up_within: 5d
---
kind: Job
name: b
command: "true"
after: a
---
kind: Job
name: d
command: "true"
after: "a[today]"
---
kind: Scenario
name: catch-up-reactions-each-date
from: 2026-01-05 00:00
to: 2026-01-07 12:00
steps:
  - {at: 2026-01-05 00:30, do: stop}
  - {at: 2026-01-07 05:00, do: start}
only: [b, d]
expect:
  - 2026-01-07 05:01 b succeeded date=2026-01-05
  - 2026-01-07 05:02 b succeeded date=2026-01-06
  - 2026-01-07 05:03 b succeeded date=2026-01-07
  - 2026-01-07 05:01 d succeeded date=2026-01-05
  - 2026-01-07 05:02 d succeeded date=2026-01-06
  - 2026-01-07 05:03 d succeeded date=2026-01-07
