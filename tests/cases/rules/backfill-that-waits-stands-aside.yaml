# A stream run for another date that waits for the outside does not keep today's waiting.
kind: Stream
name: s
when: {at: 9:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a and event:e}
---
kind: Scenario
name: backfill-that-waits-stands-aside
from: 2026-01-05 00:00
to: 2026-01-05 12:00
steps:
  - {at: 2026-01-05 08:00, do: run s --date 2026-01-02}
  - {at: 2026-01-05 10:00, do: emit e}
expect:
  - 2026-01-05 08:00 s.a succeeded date=2026-01-02
  - 2026-01-05 09:00 s.a succeeded
  - 2026-01-05 10:00 s.b succeeded date=2026-01-05
