# An event job sees only later hits unless it looks back, and takes no slot.
kind: Settings
max_running: 1
---
kind: Stream
name: s
when: {at: 6:00}
jobs:
  w: {wait_for: {event: {name: go}}, timeout: 2h}
  l: {wait_for: {event: {name: go, look_back: 30m}}, timeout: 2h}
  a: {command: "true"}
  aw: {command: "true", after: w}
  al: {command: "true", after: l and a}
---
kind: Scenario
name: event-job-sees-later-hits
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 05:45, do: emit go}
  - {at: 2026-01-05 07:00, do: emit go}
expect:
  - 2026-01-05 06:00 s.w succeeded
  - 2026-01-05 06:00 s.l succeeded
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 06:01 s.al succeeded
  - 2026-01-05 07:00 s.aw succeeded
