# A deleted event no longer counts for a job that still waits.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  d: {command: "true", after: a, out: {delete: a}}
  j: {command: "true", after: a and d}
---
kind: Job
name: z
command: "true"
after: s
---
kind: Scenario
name: stream-delete-blocks-a-join
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 06:01 s.d succeeded
  - 2026-01-05 06:02 z succeeded
