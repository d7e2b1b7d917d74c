# A hold on a nested stream makes its step wait.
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
name: nested-hold
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: hold inner}
  - {at: 2026-01-05 08:00, do: release inner}
expect:
  - 2026-01-05 08:00 inner.x succeeded
  - 2026-01-05 08:01 s.z succeeded
