# A held stream job whose condition once held starts on release.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  w: {command: "true", after: "a:running"}
---
kind: Scenario
name: stream-held-with-passing-condition
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: hold s.w}
  - {at: 2026-01-05 09:00, do: release s.w}
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 09:00 s.w succeeded
