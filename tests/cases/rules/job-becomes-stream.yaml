# A job that becomes a stream with a later start does not repeat the day.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Job
name: other
command: "true"
---
kind: Scenario
name: job-becomes-stream
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 10:00
    remove: [Job/a]
    apply:
      - {kind: Stream, name: a, when: {at: 11:00}, jobs: {x: {command: "true"}}}
expect:
  - 2026-01-05 09:00 a succeeded
