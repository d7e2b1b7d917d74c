# An expired stream run is unmet, or failed if a job failed.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: "event:e"}
---
kind: Stream
name: t
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: "event:e"}
  c: {command: "true", after: a}
  d: {command: "true", after: b}
---
kind: Job
name: su
command: "true"
after: "s:unmet"
---
kind: Job
name: tf
command: "true"
after: "t:failed"
---
kind: Scenario
name: stream-expiry-status
from: 2026-01-05 00:00
to: 2026-01-06 05:00
outcomes:
  t.a: {exit: 1}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 06:00 t.a failed
  - 2026-01-06 00:00 s.b unmet
  - 2026-01-06 00:00 t.b unmet
  - 2026-01-06 00:00 t.d unmet
  - 2026-01-06 00:00 su succeeded date=2026-01-05
  - 2026-01-06 00:00 tf succeeded date=2026-01-05
