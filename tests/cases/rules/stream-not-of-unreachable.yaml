# A negation holds once its job cannot run, through a chain.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
  c: {command: "true", after: b}
  n: {command: "true", after: not c}
  m: {command: "true", after: not n}
---
kind: Scenario
name: stream-not-of-unreachable
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: {exit: 1}
expect:
  - 2026-01-05 06:00 s.a failed
  - 2026-01-05 06:01 s.n succeeded
