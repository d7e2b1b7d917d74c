# A rerun of an event job waits again.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  w: {wait_for: {event: {name: go}}, timeout: 10m}
  z: {command: "true", after: w}
---
kind: Scenario
name: event-job-rerun-after-timeout
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 06:30, do: emit go}
  - {at: 2026-01-05 07:00, do: rerun s.w}
  - {at: 2026-01-05 07:05, do: emit go}
expect:
  - 2026-01-05 06:00 s.w failed
  - 2026-01-05 07:00 s.w succeeded
  - 2026-01-05 07:05 s.z succeeded
