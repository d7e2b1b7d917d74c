# A step that is renamed in mid-run posts under its new name, inside the stream and out.
kind: Stream
name: s
when: {at: 9:00}
jobs:
  x: {command: "true", after: event:e}
  z: {command: "true", after: "x:ended"}
---
{kind: Job, name: b, command: "true", after: s.x}
---
kind: Scenario
name: rename-of-a-step-in-an-open-stream
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 12:00
    apply:
      - {kind: Job, name: b, command: "true", after: s.y}
      - kind: Stream
        name: s
        when: {at: 9:00}
        jobs:
          y: {command: "true", after: event:e, renamed_from: x}
          z: {command: "true", after: y:ended}
  - {at: 2026-01-05 13:00, do: emit e}
expect:
  - 2026-01-05 13:00 s.y succeeded
  - 2026-01-05 13:01 s.z succeeded
  - 2026-01-05 13:01 b succeeded
