# A negated outside event that goes at the turn starts a job kept open.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 6:00}
keep_open: 2d
jobs:
  a: {command: "true", after: "not event:stop"}
---
kind: Stream
name: t
when: {days: {weekdays: mon}, at: 6:00}
jobs:
  a: {command: "true", after: "not event:stop2"}
---
kind: Scenario
name: stream-negation-lifted-at-turn
from: 2026-01-05 00:00
to: 2026-01-08 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit stop}
  - {at: 2026-01-05 01:00, do: emit stop2}
  - {at: 2026-01-05 09:00, do: events delete stop2}
expect:
  - 2026-01-06 00:00 s.a succeeded date=2026-01-05
  - 2026-01-05 09:00 t.a succeeded
