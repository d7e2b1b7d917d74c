# A nested stream posts its own status.
kind: Stream
name: inner
jobs:
  x: {command: "true"}
---
kind: Stream
name: s
when: {at: 6:00}
jobs:
  n: {stream: inner}
---
kind: Job
name: w
command: "true"
after: inner
---
kind: Job
name: v
command: "true"
after: s.n
---
kind: Scenario
name: nested-posts-its-status
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 06:00 inner.x succeeded
  - 2026-01-05 06:01 w succeeded
  - 2026-01-05 06:01 v succeeded
