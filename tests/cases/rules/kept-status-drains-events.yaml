# With a kept status, each queued event gives a run.
kind: Job
name: c
command: "true"
after: "event:f and user:open"
keep: {"user:open": always}
---
kind: Scenario
name: kept-status-drains-events
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit f}
  - {at: 2026-01-05 02:00, do: emit f}
  - {at: 2026-01-05 03:00, do: post open}
  - {at: 2026-01-05 04:00, do: emit f}
  - {at: 2026-01-05 05:00, do: post open failed}
  - {at: 2026-01-05 06:00, do: emit f}
expect:
  - 2026-01-05 03:00 c succeeded
  - 2026-01-05 03:01 c succeeded
  - 2026-01-05 04:00 c succeeded
