# Streams queue, skip and overlap as jobs do.
kind: Stream
name: q
when: {at: [1:00, 1:10, 1:20]}
jobs:
  a: {command: "true"}
---
kind: Stream
name: k
when: {at: [1:00, 1:10]}
overlap: skip
jobs:
  a: {command: "true"}
---
kind: Stream
name: l
when: {at: [1:00, 1:10]}
overlap: allow
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Job
name: z
command: "true"
after: "k:skipped"
---
kind: Scenario
name: overlap-of-streams
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  q.a: {takes: 1h}
  k.a: {takes: 1h}
  l.a: {takes: 1h}
expect:
  - 2026-01-05 01:00 q.a succeeded
  - 2026-01-05 02:00 q.a succeeded
  - 2026-01-05 01:00 k.a succeeded
  - 2026-01-05 01:10 z succeeded
  - 2026-01-05 01:00 l.a succeeded
  - 2026-01-05 01:10 l.a succeeded
  - 2026-01-05 02:00 l.b succeeded
  - 2026-01-05 02:10 l.b succeeded
