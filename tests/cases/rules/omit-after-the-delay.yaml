# An omit is taken when the delay ends.
kind: Job
name: a
command: "true"
when: {at: 1:00}
delay: 1h
---
kind: Job
name: b
command: "true"
after: a
---
kind: Scenario
name: omit-after-the-delay
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:30, do: omit a}
only: [b]
expect:
  - 2026-01-05 02:00 b succeeded
