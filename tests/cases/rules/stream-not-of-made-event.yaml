# A negated event waits for every job that could raise it.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true", out: {if: "rc:1", create: bad}}
  b: {command: "true", out: {if: "rc:1", create: bad}}
  n: {command: "true", after: not bad}
---
kind: Scenario
name: stream-not-of-made-event
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.b: {takes: 1h}
only: [s.n]
expect:
  - 2026-01-05 07:00 s.n succeeded
