# A stream run for another date reads outside terms for that date.
kind: Job
name: feed
command: "true"
---
kind: Stream
name: s
when: {days: {weekdays: sun}, at: 6:00}
jobs:
  a: {command: "true", after: "event:e"}
  b: {command: "true", after: "user:u"}
---
kind: Scenario
name: backfill-reads-outside-terms-dated
from: 2026-01-05 00:00
to: 2026-01-08 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit e}
  - {at: 2026-01-06 01:00, do: post u}
  - {at: 2026-01-06 02:00, do: run s --date 2026-01-05}
expect:
  - 2026-01-06 02:00 s.a succeeded date=2026-01-05
  - 2026-01-07 00:00 s.b unmet date=2026-01-05
