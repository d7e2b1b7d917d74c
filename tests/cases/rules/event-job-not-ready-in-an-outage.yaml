# An event job does not see what came in an outage before its condition held.
kind: Stream
name: s
when: {at: 9:00}
jobs:
  a: {command: "true"}
  w: {wait_for: {event: {name: e}}, timeout: 1h, after: a}
---
kind: Scenario
name: event-job-not-ready-in-an-outage
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes: {s.a: {takes: 30m}}
steps:
  - {at: 2026-01-05 09:10, do: stop}
  - {at: 2026-01-05 09:20, do: emit e}
  - {at: 2026-01-05 11:00, do: start}
expect:
  - 2026-01-05 09:00 s.a succeeded
  - 2026-01-05 11:00 s.w failed
