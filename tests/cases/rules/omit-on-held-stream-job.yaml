# An omit lets a stream go on past a job that waits on hold.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
  c: {command: "true", after: b}
---
kind: Scenario
name: omit-on-held-stream-job
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: hold s.b}
  - {at: 2026-01-05 08:00, do: omit s.b}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 08:00 s.b omitted
  - 2026-01-05 08:00 s.c succeeded
