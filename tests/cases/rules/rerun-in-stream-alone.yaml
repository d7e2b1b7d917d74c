# Without downstream, a rerun does not repeat the jobs that already followed.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
  c: {command: "true", after: b}
---
kind: Scenario
name: rerun-in-stream-alone
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: rerun s.a}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 06:01 s.b succeeded
  - 2026-01-05 06:02 s.c succeeded
  - 2026-01-05 08:00 s.a succeeded
