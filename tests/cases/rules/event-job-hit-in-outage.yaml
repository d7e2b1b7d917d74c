# A hit in an outage counts if it came before the absolute deadline.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  e: {wait_for: {event: {name: early}}, timeout: 1h}
  l: {wait_for: {event: {name: late}}, timeout: 1h}
  r: {wait_for: {event: {name: late}}, timeout: 1h, timeout_clock: relative}
---
kind: Scenario
name: event-job-hit-in-outage
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 06:10, do: stop}
  - {at: 2026-01-05 06:30, do: emit early}
  - {at: 2026-01-05 07:30, do: emit late}
  - {at: 2026-01-05 08:00, do: start}
expect:
  - 2026-01-05 06:00 s.e succeeded
  - 2026-01-05 06:00 s.l failed
  - 2026-01-05 06:00 s.r succeeded
