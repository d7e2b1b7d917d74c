# A stream run that outlives a rename finishes and posts under the new name.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: a}
---
kind: Job
name: z
command: "true"
after: s
---
kind: Scenario
name: rename-stream-in-mid-run
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: {takes: 1h}
steps:
  - at: 2026-01-05 06:30
    remove: [Stream/s]
    apply:
      - {kind: Stream, name: t, renamed_from: s, when: {at: 6:00}, jobs: {a: {command: "true"}, b: {command: "true", after: a}}}
      - {kind: Job, name: z, command: "true", after: t}
only: [z]
expect:
  - 2026-01-05 07:01 z succeeded
