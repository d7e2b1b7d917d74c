# Each attempt of an event job has the whole timeout.
kind: Stream
name: s
when: {at: 9:00}
jobs:
  w: {wait_for: {event: {name: e}}, timeout: 1h, retry: {times: 1, delay: 30m}}
  z: {command: "true", after: "w:failed"}
---
kind: Scenario
name: retry-of-an-event-job-runs-out
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 09:00 s.w failed
  - 2026-01-05 11:30 s.z succeeded
