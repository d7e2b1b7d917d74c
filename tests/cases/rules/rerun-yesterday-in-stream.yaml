# A rerun reopens yesterday's stream run and the flow goes on with its date.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 6:00}
jobs:
  o: {command: "true"}
  a: {command: "true"}
  b: {command: "true", after: a and o}
---
kind: Job
name: z
command: "true"
after: s
---
kind: Scenario
name: rerun-yesterday-in-stream
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  s.a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-06 08:00, do: rerun s.a}
expect:
  - 2026-01-05 06:00 s.o succeeded
  - 2026-01-05 06:00 s.a failed
  - 2026-01-06 08:00 s.a succeeded date=2026-01-05
  - 2026-01-06 08:01 s.b succeeded date=2026-01-05
  - 2026-01-06 08:02 z succeeded date=2026-01-05
