# A backfill opens a dependent stream for its own date, and leaves today's free.
kind: Job
name: up
command: "true"
---
kind: Stream
name: u
jobs:
  a: {command: "true", after: "job:up"}
---
kind: Scenario
name: implicit-dated-backfill
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: run up --date 2026-01-02}
  - {at: 2026-01-05 02:00, do: run up}
only: [u.a]
expect:
  - 2026-01-05 01:01 u.a succeeded date=2026-01-02
  - 2026-01-05 02:01 u.a succeeded date=2026-01-05
