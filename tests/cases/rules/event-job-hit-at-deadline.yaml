# A hit at the instant of the deadline is in time.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  w: {wait_for: {file: {path: /x}}, timeout: 1h}
---
kind: Scenario
name: event-job-hit-at-deadline
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 07:00, do: emit s.w}
expect:
  - 2026-01-05 06:00 s.w succeeded
