# A negation waits through retries and holds.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true", retry: {times: 1, delay: 10m}}
  h: {command: "true"}
  n: {command: "true", after: "not a:failed"}
  m: {command: "true", after: not h}
---
kind: Scenario
name: stream-not-waits-for-retries
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 01:00, do: hold s.h}
  - {at: 2026-01-05 08:00, do: release s.h}
only: [s.n, s.m]
expect:
  - 2026-01-05 06:12 s.n succeeded
