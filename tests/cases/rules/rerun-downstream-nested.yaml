# A downstream rerun goes through a nested stream and out of the stream.
kind: Stream
name: inner
jobs:
  x: {command: "true"}
---
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  n: {stream: inner, after: a}
  z: {command: "true", after: n}
---
kind: Job
name: top
command: "true"
after: "s[today]"
---
kind: Scenario
name: rerun-downstream-nested
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: rerun s.a --downstream}
only: [inner.x, s.z, top]
expect:
  - 2026-01-05 06:01 inner.x succeeded
  - 2026-01-05 06:02 s.z succeeded
  - 2026-01-05 06:03 top succeeded
  - 2026-01-05 08:01 inner.x succeeded
  - 2026-01-05 08:02 s.z succeeded
  - 2026-01-05 08:03 top succeeded
