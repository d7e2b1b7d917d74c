# A job may wait for its own previous run.
kind: Job
name: a
command: "true"
after: "a[prev] or user:seed"
when: {calendar: weekdays, at: 1:00}
---
kind: Scenario
name: dated-self-chain
from: 2026-01-05 00:00
to: 2026-01-09 00:00
outcomes:
  a: [{exit: 0}, {exit: 0}, {exit: 1}]
steps:
  - {at: 2026-01-05 00:30, do: post seed}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-06 01:00 a succeeded
  - 2026-01-07 01:00 a failed
  - 2026-01-08 01:00 a unmet
