# A job can start on a sibling's running status.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  w: {command: "true", after: "a:running"}
  q: {command: "true", after: "a:queued"}
---
kind: Scenario
name: stream-sibling-running
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 06:00 s.w succeeded
  - 2026-01-05 06:00 s.q succeeded
