# A stream with no start of its own opens once in each period, with its free jobs.
kind: Stream
name: s
jobs:
  free: {command: "true"}
  a: {command: "true", after: "event:e"}
  b: {command: "true", after: "event:f"}
---
kind: Scenario
name: stream-implicit-once-a-period
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit e}
  - {at: 2026-01-05 02:00, do: emit f}
  - {at: 2026-01-05 03:00, do: emit e}
  - {at: 2026-01-06 01:00, do: emit f}
expect:
  - 2026-01-05 01:00 s.free succeeded
  - 2026-01-05 01:00 s.a succeeded
  - 2026-01-05 02:00 s.b succeeded
  - 2026-01-06 01:00 s.free succeeded
  - 2026-01-06 01:00 s.b succeeded
