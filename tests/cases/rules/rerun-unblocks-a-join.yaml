# A rerun that succeeds starts a join that an earlier failure blocked.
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
name: rerun-unblocks-a-join
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 04:00, do: post u}
  - {at: 2026-01-05 08:00, do: rerun a}
only: [j]
expect:
  - 2026-01-05 08:01 j succeeded
