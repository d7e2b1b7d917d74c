# A condition met after Friday's window is not lost over an off day.
kind: Job
name: c
command: "true"
after: "event:e"
window: {begin: 08:00, end: 18:00}
days: {weekdays: mon-fri}
---
kind: Scenario
name: window-and-days
from: 2026-01-09 00:00
to: 2026-01-13 00:00
steps:
  - {at: 2026-01-09 19:00, do: emit e}
expect:
  - 2026-01-12 08:00 c succeeded
