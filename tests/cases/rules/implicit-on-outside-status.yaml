# An outside job's status opens a stream, also when it is omitted.
kind: Stream
name: up
when: {at: 1:00}
jobs:
  x: {command: "true"}
---
kind: Stream
name: u
jobs:
  a: {command: "true", after: "up.x:ended"}
---
kind: Scenario
name: implicit-on-outside-status
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 00:10, do: omit up.x}
expect:
  - 2026-01-05 01:00 up.x omitted
  - 2026-01-05 01:00 u.a succeeded
