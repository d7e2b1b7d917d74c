# A nested stream is stopped at its step's timeout, and the step fails.
kind: Stream
name: o
when: {at: 9:00}
jobs:
  n: {stream: i, timeout: 1h}
  repair: {command: "true", after: "n:failed"}
---
kind: Stream
name: i
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Scenario
name: timeout-of-a-nested-stream
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes: {i.a: {takes: 3h}}
expect:
  - 2026-01-05 09:00 i.a cancelled
  - 2026-01-05 10:00 o.repair succeeded
