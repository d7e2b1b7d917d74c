# Marking a job failed after its stream run ended starts the handler.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true"}
  r: {command: "true", after: "a:failed"}
---
kind: Job
name: f
command: "true"
after: "s:failed"
---
kind: Scenario
name: mark-failed-after-the-end
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: mark s.a failed}
expect:
  - 2026-01-05 06:00 s.a failed
  - 2026-01-05 08:00 s.r succeeded
  - 2026-01-05 08:01 f succeeded
