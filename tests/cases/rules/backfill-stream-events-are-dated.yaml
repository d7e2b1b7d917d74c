# Events of a stream run for another date do not start today's waiters.
kind: Stream
name: s
jobs:
  a: {command: "true"}
---
kind: Stream
name: t
jobs:
  b: {command: "true", after: s.a}
---
kind: Job
name: top
command: "true"
after: s.a
---
kind: Job
name: dated
command: "true"
after: "s.a[today]"
---
kind: Scenario
name: backfill-stream-events-are-dated
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: run s --date 2026-01-02}
expect:
  - 2026-01-05 01:00 s.a succeeded date=2026-01-02
  - 2026-01-05 01:01 dated succeeded date=2026-01-02
