# Mark posts the new status, fires out and reopens the stream run.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true", out: {if: "rc:0", create: good}}
  b: {command: "true", after: good}
  c: {command: "true", after: a}
---
kind: Job
name: z
command: "true"
after: s
---
kind: Job
name: f
command: "true"
after: "s:failed"
---
kind: Scenario
name: mark-posts-and-fires-out
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: {exit: 1}
steps:
  - {at: 2026-01-05 08:00, do: mark s.a succeeded}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 06:01 f succeeded
  - 2026-01-05 08:00 s.b succeeded
  - 2026-01-05 08:00 s.c succeeded
  - 2026-01-05 08:01 z succeeded
