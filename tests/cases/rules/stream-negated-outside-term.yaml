# A negated outside term holds at once when it is absent.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true", after: "not event:stop"}
---
kind: Scenario
name: stream-negated-outside-term
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit stop}
expect:
  - 2026-01-06 00:00 s.a unmet date=2026-01-05
  - 2026-01-06 06:00 s.a succeeded
