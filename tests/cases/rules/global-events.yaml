# Global events reach jobs and streams, and are apart from local ones.
kind: Job
name: a
command: "true"
when: {at: 1:00}
out: {create: "global:g"}
---
kind: Job
name: c
command: "true"
after: "global:g"
---
kind: Job
name: l
command: "true"
after: "event:g"
---
kind: Stream
name: s
jobs:
  j: {command: "true", after: "global:g"}
---
kind: Scenario
name: global-events
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 03:00, do: emit g --global}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 01:01 c succeeded
  - 2026-01-05 01:01 s.j succeeded
  - 2026-01-05 03:00 c succeeded
