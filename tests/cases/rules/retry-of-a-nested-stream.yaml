# A nested stream that fails is run again from its start.
kind: Stream
name: o
when: {at: 9:00}
jobs:
  n: {stream: i, retry: {times: 1, delay: 10m}}
  z: {command: "true", after: n}
  repair: {command: "true", after: "n:failed"}
---
kind: Stream
name: i
jobs:
  a: {command: "true"}
---
kind: Scenario
name: retry-of-a-nested-stream
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes: {i.a: [{exit: 1}, {exit: 0}]}
expect:
  - 2026-01-05 09:00 i.a failed
  - 2026-01-05 09:11 i.a succeeded
  - 2026-01-05 09:12 o.z succeeded
