# A caught-up start waits for what is catching up with it.
{kind: Job, name: a, command: "true", when: {at: 8:00}}
---
{kind: Job, name: b, command: "true", when: {calendar: every-day, at: 9:00}, after: a, wait: 1h}
---
kind: Scenario
name: catch-up-gets-its-whole-wait
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 07:00, do: stop}
  - {at: 2026-01-05 12:00, do: start}
expect:
  - 2026-01-05 12:00 a succeeded
  - 2026-01-05 12:01 b succeeded
