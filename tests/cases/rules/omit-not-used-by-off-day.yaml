# An off day does not use up an omit.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  w: {command: "true", days: {weekdays: tue}}
---
kind: Scenario
name: omit-not-used-by-off-day
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: omit s.w}
expect:
  - 2026-01-05 06:00 s.w off_day
  - 2026-01-06 06:00 s.w omitted
