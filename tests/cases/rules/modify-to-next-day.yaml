# An order moved to the next day keeps its business date, and both days run.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: modify-to-next-day
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan modify --schedule a --date 2026-01-05 --at 33:00}
expect:
  - 2026-01-06 09:00 a succeeded date=2026-01-05
  - 2026-01-06 09:01 a succeeded date=2026-01-06
