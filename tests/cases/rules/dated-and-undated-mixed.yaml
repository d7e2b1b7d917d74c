# Each event starts the job once the dated test beside it holds.
kind: Job
name: a
command: "true"
when: {at: 3:00}
---
kind: Job
name: c
command: "true"
after: "a[today] and event:e"
---
kind: Scenario
name: dated-and-undated-mixed
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: emit e}
  - {at: 2026-01-05 05:00, do: emit e}
  - {at: 2026-01-06 01:00, do: emit e}
only: [c]
expect:
  - 2026-01-05 03:01 c succeeded date=2026-01-05
  - 2026-01-05 05:00 c succeeded date=2026-01-05
  - 2026-01-06 03:01 c succeeded date=2026-01-06
