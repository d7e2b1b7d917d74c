# A renamed stream does not open a second run in the period.
kind: Stream
name: s
jobs:
  a: {command: "true", after: "event:e"}
---
kind: Job
name: z
command: "true"
after: s
---
kind: Scenario
name: stream-implicit-survives-rename
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit e}
  - at: 2026-01-05 02:00
    remove: [Stream/s]
    apply:
      - {kind: Stream, name: t, renamed_from: s, jobs: {a: {command: "true", after: "event:e"}}}
      - {kind: Job, name: z, command: "true", after: t}
  - {at: 2026-01-05 03:00, do: emit e}
only: [z]
expect:
  - 2026-01-05 01:01 z succeeded
