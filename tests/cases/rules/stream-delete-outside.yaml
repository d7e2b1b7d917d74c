# A job can delete another stream's event.
kind: Stream
name: up
when: {at: 1:00}
jobs:
  x: {command: "true"}
---
kind: Job
name: d
command: "true"
when: {at: 2:00}
out: {delete: up.x}
---
kind: Stream
name: s
when: {at: 3:00}
jobs:
  a: {command: "true", after: up.x}
---
kind: Scenario
name: stream-delete-outside
from: 2026-01-05 00:00
to: 2026-01-06 00:30
only: [s.a]
expect:
  - 2026-01-06 00:00 s.a unmet
