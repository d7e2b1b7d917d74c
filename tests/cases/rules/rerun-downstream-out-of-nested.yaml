# A downstream rerun inside a nested stream repeats the outer jobs that followed.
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
name: rerun-downstream-out-of-nested
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: rerun inner.x --downstream}
only: [s.z]
expect:
  - 2026-01-05 06:01 s.z succeeded
  - 2026-01-05 08:01 s.z succeeded
