# Another job can raise an event of a stream that waits for it.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a and go}
---
kind: Job
name: g
command: "true"
when: {at: 8:00}
out: {create: s.go}
---
kind: Scenario
name: stream-event-from-outside
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 08:00 g succeeded
  - 2026-01-05 08:01 s.b succeeded
