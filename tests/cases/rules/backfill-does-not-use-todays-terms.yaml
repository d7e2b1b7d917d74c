# A run for another date does not use up what arrived for today.
kind: Job
name: a
command: "true"
---
kind: Job
name: c
command: "true"
after: "a[today] and event:x"
---
kind: Scenario
name: backfill-does-not-use-todays-terms
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit x}
  - {at: 2026-01-05 02:00, do: run a --date 2026-01-02}
  - {at: 2026-01-05 03:00, do: run a}
only: [c]
expect:
  - 2026-01-05 03:01 c succeeded date=2026-01-05
