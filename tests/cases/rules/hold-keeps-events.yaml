# A held reactive job runs once for each queued event on release, and once for statuses.
kind: Job
name: e
command: "true"
after: "event:x"
---
kind: Job
name: s
command: "true"
after: "user:u"
---
kind: Scenario
name: hold-keeps-events
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: hold e}
  - {at: 2026-01-05 01:00, do: hold s}
  - {at: 2026-01-05 02:00, do: emit x}
  - {at: 2026-01-05 03:00, do: emit x}
  - {at: 2026-01-05 02:00, do: post u}
  - {at: 2026-01-05 03:00, do: post u}
  - {at: 2026-01-06 04:00, do: release e}
  - {at: 2026-01-06 04:00, do: release s}
expect:
  - 2026-01-06 04:00 e succeeded date=2026-01-05
  - 2026-01-06 04:01 e succeeded date=2026-01-05
  - 2026-01-06 04:00 s succeeded date=2026-01-05
