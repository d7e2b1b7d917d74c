# Removing a window lets a waiting condition through.
kind: Job
name: c
command: "true"
after: "event:e"
window: {begin: 08:00, end: 10:00}
---
kind: Scenario
name: window-removed-by-edit
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 11:00, do: emit e}
  - at: 2026-01-05 12:00
    apply:
      - {kind: Job, name: c, command: "true", after: "event:e"}
expect:
  - 2026-01-05 12:00 c succeeded
