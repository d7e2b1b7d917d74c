# A negation keeps waiting while its job waits for something outside.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 6:00}
jobs:
  a: {command: "true", after: "event:e"}
  n: {command: "true", after: not a}
---
kind: Scenario
name: stream-not-of-outside-waiter
from: 2026-01-05 00:00
to: 2026-01-07 00:00
expect:
  - 2026-01-06 00:00 s.a unmet
  - 2026-01-06 00:00 s.n unmet
