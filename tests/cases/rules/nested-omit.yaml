# An omit on a nested stream passes its step.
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
name: nested-omit
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: omit inner}
expect:
  - 2026-01-05 06:00 s.z succeeded
  - 2026-01-06 06:00 inner.x succeeded
  - 2026-01-06 06:01 s.z succeeded
