# A stream run takes no slot of max_running, nested or not.
kind: Settings
max_running: 1
---
kind: Stream
name: inner
jobs:
  x: {command: "true"}
---
kind: Stream
name: s
when: {at: 6:00}
jobs:
  n: {stream: inner}
  z: {command: "true", after: n}
---
kind: Scenario
name: stream-takes-no-slot
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 06:00 inner.x succeeded
  - 2026-01-05 06:01 s.z succeeded
