# A nested stream in a run for another date satisfies only dated tests.
kind: Stream
name: inner
jobs:
  x: {command: "true"}
---
kind: Stream
name: s
jobs:
  n: {stream: inner}
---
kind: Job
name: w
command: "true"
after: inner.x
---
kind: Scenario
name: nested-backfill-stays-dated
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: run s --date 2026-01-02}
expect:
  - 2026-01-05 01:00 inner.x succeeded date=2026-01-02
