# An event job that times out waits again, and sees an event that came between attempts.
kind: Stream
name: s
when: {at: 9:00}
jobs:
  w: {wait_for: {event: {name: e}}, timeout: 1h, retry: {times: 1, delay: 30m}}
  z: {command: "true", after: w}
---
kind: Scenario
name: retry-of-an-event-job
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 10:10, do: emit e}
expect:
  - 2026-01-05 09:00 s.w succeeded
  - 2026-01-05 10:30 s.z succeeded
