# A downstream rerun repeats a job of another stream that followed.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
---
kind: Stream
name: t
jobs:
  b: {command: "true", after: s.a}
---
kind: Scenario
name: rerun-downstream-other-stream
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: rerun s.a --downstream}
only: [t.b]
expect:
  - 2026-01-05 06:01 t.b succeeded
  - 2026-01-05 08:01 t.b succeeded
