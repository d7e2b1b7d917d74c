# A stream run that only waits on a hold expires when the period turns.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Scenario
name: stream-held-job-expires
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: hold s.a}
  - {at: 2026-01-06 00:00, do: release s.a}
expect:
  - 2026-01-06 00:00 s.a unmet date=2026-01-05
  - 2026-01-06 00:00 s.b unmet date=2026-01-05
