# A run put off by its guard does not start while held.
kind: Job
name: a
command: "true"
after: "event:e"
guard: {command: x, else: delay, retry_in: 10m}
---
kind: Scenario
name: hold-during-guard-delay
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {guard: [1, 0]}
steps:
  - {at: 2026-01-05 01:00, do: emit e}
  - {at: 2026-01-05 01:05, do: hold a}
  - {at: 2026-01-05 03:00, do: release a}
expect:
  - 2026-01-05 03:00 a succeeded
