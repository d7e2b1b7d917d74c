# A hold set during the delay is seen, and a reaction is not lost by it.
kind: Job
name: a
command: "true"
when: {at: 1:00}
delay: 1h
---
kind: Job
name: r
command: "true"
after: "event:e"
delay: 1h
---
kind: Scenario
name: hold-during-delay
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit e}
  - {at: 2026-01-05 01:30, do: hold a}
  - {at: 2026-01-05 01:30, do: hold r}
  - {at: 2026-01-05 03:00, do: release a}
  - {at: 2026-01-05 03:00, do: release r}
expect:
  - 2026-01-05 01:00 a held
  - 2026-01-05 03:00 r succeeded
