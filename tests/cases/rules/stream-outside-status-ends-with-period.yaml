# An outside status is gone at the turn, and a dated test still finds it.
kind: Stream
name: up
when: {days: {weekdays: mon}, at: 20:00}
jobs:
  x: {command: "true"}
---
kind: Stream
name: s
when: {days: {weekdays: tue}, at: 6:00}
jobs:
  a: {command: "true", after: "up.x:succeeded"}
  b: {command: "true", after: "up.x[yesterday]"}
  c: {command: "true", after: "job:up[yesterday]"}
  d: {command: "true", after: "job:up"}
---
kind: Scenario
name: stream-outside-status-ends-with-period
from: 2026-01-05 00:00
to: 2026-01-08 00:00
only: [s.a, s.b, s.c, s.d]
expect:
  - 2026-01-06 06:00 s.b succeeded
  - 2026-01-06 06:00 s.c succeeded
  - 2026-01-07 00:00 s.a unmet
  - 2026-01-07 00:00 s.d unmet
