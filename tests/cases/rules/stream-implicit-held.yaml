# A held stream with no start of its own opens on release.
kind: Stream
name: s
jobs:
  a: {command: "true", after: "event:e"}
---
kind: Scenario
name: stream-implicit-held
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 00:30, do: hold s}
  - {at: 2026-01-05 01:00, do: emit e}
  - {at: 2026-01-05 03:00, do: release s}
expect:
  - 2026-01-05 03:00 s.a succeeded
