# A dated omit takes that date only, and undo takes an omit back.
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Scenario
name: omit-by-date-and-undo
from: 2026-01-05 00:00
to: 2026-01-08 00:00
steps:
  - {at: 2026-01-05 00:10, do: omit a --date 2026-01-06}
  - {at: 2026-01-06 12:00, do: omit a}
  - {at: 2026-01-06 13:00, do: omit a --undo}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-06 01:00 a omitted
  - 2026-01-07 01:00 a succeeded
