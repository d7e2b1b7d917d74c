# A stream run for another date does not use the omit of one of its jobs.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
---
kind: Scenario
name: omit-of-stream-job-kept-by-backfill
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: omit s.a}
  - {at: 2026-01-05 02:00, do: run s --date 2026-01-02}
expect:
  - 2026-01-05 02:00 s.a succeeded date=2026-01-02
  - 2026-01-05 06:00 s.a omitted
