# A stream run expires in an outage before a later event can reach it.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 20:00}
jobs:
  a: {command: "true", after: "event:e"}
---
kind: Scenario
name: stream-expires-in-outage
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 21:00, do: stop}
  - {at: 2026-01-06 01:00, do: emit e}
  - {at: 2026-01-06 02:00, do: start}
expect:
  - 2026-01-06 00:00 s.a unmet date=2026-01-05
