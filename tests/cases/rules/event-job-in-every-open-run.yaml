# One hit reaches the event job of every open stream run.
kind: Stream
name: s
when: {at: [6:00, 6:10]}
overlap: allow
jobs:
  w: {wait_for: {event: {name: go}}, timeout: 1h}
---
kind: Scenario
name: event-job-in-every-open-run
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 06:30, do: emit go}
expect:
  - 2026-01-05 06:00 s.w succeeded
  - 2026-01-05 06:10 s.w succeeded
