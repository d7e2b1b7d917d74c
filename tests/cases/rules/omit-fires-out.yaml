# An omitted job counts as exit code 0 for its out rules.
kind: Job
name: a
command: "true"
when: {at: 1:00}
out: [{if: "rc:0", create: good}, {if: "rc:1-", create: bad}]
---
kind: Job
name: g
command: "true"
after: "event:good"
---
kind: Job
name: b
command: "true"
after: "event:bad"
---
kind: Scenario
name: omit-fires-out
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 00:10, do: omit a}
expect:
  - 2026-01-05 01:00 a omitted
  - 2026-01-05 01:00 g succeeded
