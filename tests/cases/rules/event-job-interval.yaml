# An interval step ends after its interval, and a timeout can count as success.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  i: {wait_for: {interval: 10m}, timeout: 1h}
  t: {wait_for: {file: {path: /x}}, timeout: 20m, on_timeout: succeeded}
  ai: {command: "true", after: i}
  at: {command: "true", after: t}
---
kind: Scenario
name: event-job-interval
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 06:00 s.i succeeded
  - 2026-01-05 06:00 s.t succeeded
  - 2026-01-05 06:10 s.ai succeeded
  - 2026-01-05 06:20 s.at succeeded
