# A nested stream's own days are honoured.
kind: Stream
name: inner
days: {weekdays: fri}
jobs:
  x: {command: "true"}
---
kind: Stream
name: s
when: {at: 6:00}
jobs:
  n: {stream: inner}
  z: {command: "true", after: n}
---
kind: Scenario
name: nested-off-day
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 06:00 s.z succeeded
