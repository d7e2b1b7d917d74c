# An open stream run hears a job that was renamed while it waited.
{kind: Job, name: a, command: "true", when: {at: 18:00}}
---
kind: Stream
name: s
when: {at: 9:00}
jobs:
  x: {command: "true", after: "job:a"}
---
kind: Scenario
name: rename-of-what-an-open-stream-awaits
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 12:00
    apply:
      - {kind: Job, name: b, command: "true", renamed_from: a, when: {at: 18:00}}
      - {kind: Stream, name: s, when: {at: 9:00}, jobs: {x: {command: "true", after: job:b}}}
    remove: [Job/a]
expect:
  - 2026-01-05 18:00 b succeeded
  - 2026-01-05 18:01 s.x succeeded
