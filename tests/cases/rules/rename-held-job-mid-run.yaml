# A held job of an open stream run stays held through its rename.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
  c: {command: "true", after: b}
---
kind: Scenario
name: rename-held-job-mid-run
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: hold s.b}
  - at: 2026-01-05 06:30
    apply:
      - {kind: Stream, name: s, when: {at: 6:00}, jobs: {a: {command: "true"}, b2: {command: "true", renamed_from: b, after: a}, c: {command: "true", after: b2}}}
  - {at: 2026-01-05 09:00, do: release s.b2}
only: [s.c]
expect:
  - 2026-01-05 09:01 s.c succeeded
