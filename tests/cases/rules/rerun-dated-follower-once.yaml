# A plain rerun does not start a dated follower a second time.
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Job
name: d
command: "true"
after: "a[today]"
---
kind: Scenario
name: rerun-dated-follower-once
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: rerun a}
only: [d]
expect:
  - 2026-01-05 01:01 d succeeded
