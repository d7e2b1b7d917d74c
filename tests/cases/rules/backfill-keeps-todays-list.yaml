# A dated start for another date does not clear today's prerequisites.
kind: Job
name: a
command: "true"
---
kind: Job
name: c
command: "true"
after: "a[today] or (user:x and user:y)"
---
kind: Scenario
name: backfill-keeps-todays-list
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: post x}
  - {at: 2026-01-05 02:00, do: run a --date 2026-01-02}
  - {at: 2026-01-05 03:00, do: post y}
only: [c]
expect:
  - 2026-01-05 02:01 c succeeded date=2026-01-02
  - 2026-01-05 03:00 c succeeded date=2026-01-05
