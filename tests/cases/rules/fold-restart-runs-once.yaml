# A restart between the two passes of the fold does not repeat a start.
kind: Settings
timezone: Europe/Berlin
---
kind: Job
name: a
command: "true"
when: {at: 2:30}
catch_up: all
---
kind: Scenario
name: fold-restart-runs-once
from: 2026-10-25 00:00
to: 2026-10-26 00:00
steps:
  - {at: 2026-10-25T00:45Z, do: stop}
  - {at: 2026-10-25T01:15Z, do: start}
expect:
  - 2026-10-25T00:30Z a succeeded
