# A job held over two dates runs for each of them on release.
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Job
name: b
command: "true"
after: "a[today]"
---
kind: Scenario
name: hold-dated-over-two-days
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 00:30, do: hold b}
  - {at: 2026-01-06 03:00, do: release b}
only: [b]
expect:
  - 2026-01-06 03:00 b succeeded date=2026-01-05
  - 2026-01-06 03:01 b succeeded date=2026-01-06
