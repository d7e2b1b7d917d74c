# A hold follows the rename of a job inside a stream.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
---
kind: Scenario
name: rename-stream-job-keeps-hold
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: hold s.a}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Stream, name: s, when: {at: 6:00}, jobs: {b: {command: "true", renamed_from: a}}}
  - {at: 2026-01-05 09:00, do: release s.b}
expect:
  - 2026-01-05 09:00 s.b succeeded
