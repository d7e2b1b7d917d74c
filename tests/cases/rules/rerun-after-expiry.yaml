# A rerun of an unmet job reopens the expired run, and the flow goes on.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: "event:e"}
  c: {command: "true", after: a and b}
---
kind: Job
name: z
command: "true"
after: s
---
kind: Scenario
name: rerun-after-expiry
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-06 08:00, do: rerun s.b}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-06 00:00 s.b unmet
  - 2026-01-06 00:00 s.c unmet
  - 2026-01-06 08:00 s.b succeeded date=2026-01-05
  - 2026-01-06 08:01 s.c succeeded date=2026-01-05
  - 2026-01-06 08:02 z succeeded date=2026-01-05
