# Omits for two dates both hold.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: omit-two-dates
from: 2026-01-05 00:00
to: 2026-01-08 00:00
steps:
  - {at: 2026-01-05 01:00, do: omit a --date 2026-01-05}
  - {at: 2026-01-05 02:00, do: omit a --date 2026-01-07}
expect:
  - 2026-01-05 09:00 a omitted
  - 2026-01-06 09:00 a succeeded
  - 2026-01-07 09:00 a omitted
