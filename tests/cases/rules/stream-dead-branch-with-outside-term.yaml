# A job that needs a failed sibling does not keep the run open for its outside term.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: "a and event:e"}
---
kind: Job
name: f
command: "true"
after: "s:failed"
---
kind: Scenario
name: stream-dead-branch-with-outside-term
from: 2026-01-05 00:00
to: 2026-01-06 05:00
outcomes:
  s.a: {exit: 1}
expect:
  - 2026-01-05 06:00 s.a failed
  - 2026-01-05 06:01 f succeeded
