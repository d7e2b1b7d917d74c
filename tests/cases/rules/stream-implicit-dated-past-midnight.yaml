# A dated outside term that comes true after the turn opens the run of its date.
kind: Job
name: up
command: "true"
when: {days: {weekdays: mon}, at: 23:00}
---
kind: Stream
name: s
jobs:
  a: {command: "true", after: "job:up"}
---
kind: Scenario
name: stream-implicit-dated-past-midnight
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  up: {takes: 2h}
only: [s.a]
expect:
  - 2026-01-06 01:00 s.a succeeded date=2026-01-05
