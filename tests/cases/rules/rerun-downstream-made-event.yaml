# A downstream rerun waits for events raised by out to be raised anew.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true", out: {create: x}}
  b: {command: "true", after: x, out: {create: y}}
  c: {command: "true", after: y}
---
kind: Scenario
name: rerun-downstream-made-event
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: rerun s.a --downstream}
only: [s.b, s.c]
expect:
  - 2026-01-05 06:01 s.b succeeded
  - 2026-01-05 06:02 s.c succeeded
  - 2026-01-05 08:01 s.b succeeded
  - 2026-01-05 08:02 s.c succeeded
