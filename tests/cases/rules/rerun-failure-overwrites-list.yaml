# A rerun that fails takes back a success that a join has not used.
kind: Job
name: a
command: "true"
when: {at: 3:00}
---
kind: Job
name: j
command: "true"
after: "a and user:u"
---
kind: Scenario
name: rerun-failure-overwrites-list
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 0}, {exit: 1}]
steps:
  - {at: 2026-01-05 04:00, do: rerun a}
  - {at: 2026-01-05 05:00, do: post u}
only: [j]
expect: []
