# Keep_open counts from the start of the run.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 6:00}
keep_open: 2d
jobs:
  a: {command: "true", after: "event:e"}
  b: {command: "true", after: "event:never"}
---
kind: Scenario
name: stream-keep-open
from: 2026-01-05 00:00
to: 2026-01-09 00:00
steps:
  - {at: 2026-01-07 05:00, do: emit e}
expect:
  - 2026-01-07 05:00 s.a succeeded date=2026-01-05
  - 2026-01-07 06:00 s.b unmet date=2026-01-05
