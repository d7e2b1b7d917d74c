# Events that a stream raised are found under its new name.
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
  b: {command: "true", after: "up.x[today]"}
---
kind: Job
name: c
command: "true"
after: "up.x and user:y"
---
kind: Scenario
name: rename-stream-keeps-its-events
from: 2026-01-05 00:00
to: 2026-01-06 00:30
steps:
  - at: 2026-01-05 03:00
    remove: [Stream/up]
    apply:
      - {kind: Stream, name: up2, renamed_from: up, when: {at: 1:00}, jobs: {x: {command: "true"}}}
      - {kind: Stream, name: s, when: {at: 6:00}, jobs: {a: {command: "true", after: up2.x}, b: {command: "true", after: "up2.x[today]"}}}
      - {kind: Job, name: c, command: "true", after: "up2.x and user:y"}
  - {at: 2026-01-05 04:00, do: post y}
only: [s.a, s.b, c]
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 06:00 s.b succeeded
  - 2026-01-05 04:00 c succeeded
