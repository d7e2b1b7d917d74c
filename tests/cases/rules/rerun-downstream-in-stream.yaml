# A downstream rerun repeats what followed, in order, and nothing else.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  o: {command: "true"}
  b: {command: "true", after: a}
  c: {command: "true", after: a and b and o}
---
kind: Scenario
name: rerun-downstream-in-stream
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: rerun s.a --downstream}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 06:00 s.o succeeded
  - 2026-01-05 06:01 s.b succeeded
  - 2026-01-05 06:02 s.c succeeded
  - 2026-01-05 08:00 s.a succeeded
  - 2026-01-05 08:01 s.b succeeded
  - 2026-01-05 08:02 s.c succeeded
