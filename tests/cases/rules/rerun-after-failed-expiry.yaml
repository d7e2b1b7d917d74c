# A rerun the morning after a failure lets the jobs that were recorded unmet go on.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 6:00}
jobs:
  o: {command: "true"}
  a: {command: "true"}
  b: {command: "true", after: "(a or event:force) and o"}
---
kind: Scenario
name: rerun-after-failed-expiry
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  s.a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-06 08:00, do: rerun s.a}
only: [s.b]
expect:
  - 2026-01-06 00:00 s.b unmet
  - 2026-01-06 08:01 s.b succeeded date=2026-01-05
