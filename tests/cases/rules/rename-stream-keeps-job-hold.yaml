# The hold on a stream's job follows a rename of the stream.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
---
kind: Scenario
name: rename-stream-keeps-job-hold
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: hold s.a}
  - at: 2026-01-05 02:00
    remove: [Stream/s]
    apply:
      - {kind: Stream, name: t, renamed_from: s, when: {at: 6:00}, jobs: {a: {command: "true"}}}
  - {at: 2026-01-05 09:00, do: release t.a}
expect:
  - 2026-01-05 09:00 t.a succeeded
