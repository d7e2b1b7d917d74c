# A stream expires with the one nested in it, and the waiting jobs of both are unmet.
kind: Stream
name: o
when: {days: {weekdays: mon}, at: 9:00}
jobs:
  n: {stream: i}
  z: {command: "true", after: n}
---
kind: Stream
name: i
jobs:
  a: {command: "true", after: event:e}
---
kind: Scenario
name: expiry-of-nested-streams
from: 2026-01-05 00:00
to: 2026-01-06 12:00
expect:
  - 2026-01-06 00:00 i.a unmet
  - 2026-01-06 00:00 o.z unmet
