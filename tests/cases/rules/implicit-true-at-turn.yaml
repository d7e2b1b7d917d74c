# A dated condition that holds when the period turns opens the stream then.
kind: Job
name: up
command: "true"
when: {days: {weekdays: mon}, at: 12:00}
---
kind: Stream
name: u
jobs:
  a: {command: "true", after: "job:up[yesterday]"}
---
kind: Scenario
name: implicit-true-at-turn
from: 2026-01-05 00:00
to: 2026-01-08 00:00
only: [u.a]
expect:
  - 2026-01-06 00:00 u.a succeeded date=2026-01-06
