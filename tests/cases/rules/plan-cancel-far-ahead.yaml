# A cancelled order stays cancelled when its day is submitted.
kind: Job
name: a
command: "true"
when: {days: {weekdays: sun}, at: 9:00}
---
kind: Scenario
name: plan-cancel-far-ahead
from: 2026-01-05 00:00
to: 2026-01-19 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan cancel --schedule a --date 2026-01-11}
expect:
  - 2026-01-18 09:00 a succeeded
