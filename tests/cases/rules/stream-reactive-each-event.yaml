# A reactive stream opens one run for each event.
kind: Stream
name: s
after: "event:e"
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Scenario
name: stream-reactive-each-event
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit e}
  - {at: 2026-01-05 01:00, do: emit e}
expect:
  - 2026-01-05 01:00 s.a succeeded
  - 2026-01-05 01:01 s.b succeeded
  - 2026-01-05 01:02 s.a succeeded
  - 2026-01-05 01:03 s.b succeeded
