# A job whose condition has held starts after its delay, although the event has gone.
kind: Stream
name: u
jobs:
  a: {command: "true", after: "event:e", delay: 10m}
---
kind: Scenario
name: stream-job-delay-over-turn
from: 2026-01-05 00:00
to: 2026-01-08 00:00
steps:
  - {at: 2026-01-05 23:55, do: emit e}
expect:
  - 2026-01-06 00:05 u.a succeeded date=2026-01-05
