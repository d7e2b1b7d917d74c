# A window may cross midnight, and its limit counts once for the whole opening.
kind: Job
name: c
command: "true"
after: "event:e"
window: {begin: 22:00, end: 02:00, limit: 2}
---
kind: Scenario
name: window-overnight
from: 2026-01-05 12:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 13:00, do: emit e}
  - {at: 2026-01-05 23:00, do: emit e}
  - {at: 2026-01-06 01:00, do: emit e}
expect:
  - 2026-01-05 22:00 c succeeded
  - 2026-01-05 23:00 c succeeded
  - 2026-01-06 22:00 c succeeded
