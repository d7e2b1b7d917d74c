# A condition met at the end of the window waits, also over a restart, and keeps its date.
kind: Job
name: c
command: "true"
after: "user:u"
window: {begin: 08:00, end: 18:00}
---
kind: Scenario
name: window-end-is-closed
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 18:00, do: post u}
  - {at: 2026-01-05 19:00, do: post u}
  - {at: 2026-01-06 07:00, do: stop}
  - {at: 2026-01-06 09:00, do: start}
expect:
  - 2026-01-06 09:00 c succeeded date=2026-01-05
