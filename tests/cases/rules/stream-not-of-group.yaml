# A negated group waits for its members.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true"}
  n: {command: "true", after: "not (a:failed or b:failed)"}
  m: {command: "true", after: "not (a and b)"}
---
kind: Scenario
name: stream-not-of-group
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.b: {takes: 1h}
only: [s.n, s.m]
expect:
  - 2026-01-05 07:00 s.n succeeded
