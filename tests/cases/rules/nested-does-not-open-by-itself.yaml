# A nested stream that waits for an outside event runs its job once.
kind: Stream
name: inner
jobs:
  x: {command: "true", after: "event:e"}
---
kind: Stream
name: s
when: {at: 6:00}
jobs:
  n: {stream: inner}
  z: {command: "true", after: n}
---
kind: Scenario
name: nested-does-not-open-by-itself
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 07:00, do: emit e}
expect:
  - 2026-01-05 07:00 inner.x succeeded
  - 2026-01-05 07:01 s.z succeeded
