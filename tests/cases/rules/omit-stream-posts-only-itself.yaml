# An omitted stream releases its dependants and leaves no job runs.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
---
kind: Job
name: x
command: "true"
after: s
---
kind: Job
name: y
command: "true"
after: s.a
---
kind: Job
name: o
command: "true"
after: "s:omitted"
---
kind: Scenario
name: omit-stream-posts-only-itself
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: omit s}
expect:
  - 2026-01-05 06:00 x succeeded
  - 2026-01-05 06:00 o succeeded
