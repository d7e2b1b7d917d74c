# The event of a renamed stream job is found under the new name.
kind: Stream
name: up
when: {at: 1:00}
jobs:
  x: {command: "true"}
---
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true", after: up.x}
---
kind: Job
name: c
command: "true"
after: "up.x and user:y"
---
kind: Scenario
name: rename-stream-job-keeps-its-event
from: 2026-01-05 00:00
to: 2026-01-06 00:30
steps:
  - at: 2026-01-05 03:00
    apply:
      - {kind: Stream, name: up, when: {at: 1:00}, jobs: {x2: {command: "true", renamed_from: x}}}
      - {kind: Stream, name: s, when: {at: 6:00}, jobs: {a: {command: "true", after: up.x2}}}
      - {kind: Job, name: c, command: "true", after: "up.x2 and user:y"}
  - {at: 2026-01-05 04:00, do: post y}
only: [s.a, c]
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 04:00 c succeeded
