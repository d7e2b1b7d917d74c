# A period that begins inside the fold turns the first time, and does not turn back.
kind: Settings
timezone: Europe/Berlin
period_begin: "02:30"
---
kind: Job
name: m
command: "true"
after: "event:e"
---
kind: Scenario
name: fold-period-turns-once
from: 2026-10-24 12:00
to: 2026-10-26 00:00
steps:
  - {at: 2026-10-25T00:15Z, do: emit e}
  - {at: 2026-10-25T00:45Z, do: emit e}
  - {at: 2026-10-25T01:15Z, do: emit e}
expect:
  - 2026-10-25T00:15Z m succeeded date=2026-10-24
  - 2026-10-25T00:45Z m succeeded date=2026-10-25
  - 2026-10-25T01:15Z m succeeded date=2026-10-25
