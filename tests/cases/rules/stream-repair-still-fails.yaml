# A repaired failure fails the stream unless succeeds_if says otherwise.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  r: {command: "true", after: "a:failed"}
---
kind: Stream
name: t
when: {at: 6:00}
succeeds_if: a or r
jobs:
  a: {command: "true"}
  r: {command: "true", after: "a:failed"}
---
kind: Stream
name: u
when: {at: 6:00}
succeeds_if: r
jobs:
  a: {command: "true"}
  r: {command: "true", after: "a:failed"}
---
kind: Job
name: sf
command: "true"
after: "s:failed"
---
kind: Job
name: ts
command: "true"
after: t
---
kind: Job
name: uf
command: "true"
after: "u:failed"
---
kind: Scenario
name: stream-repair-still-fails
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: {exit: 1}
  t.a: {exit: 1}
only: [sf, ts, uf]
expect:
  - 2026-01-05 06:02 sf succeeded
  - 2026-01-05 06:02 ts succeeded
  - 2026-01-05 06:01 uf succeeded
