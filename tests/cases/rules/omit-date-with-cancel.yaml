# A dated omit whose order is cancelled does not take another day.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: omit-date-with-cancel
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: omit a --date 2026-01-05}
  - {at: 2026-01-05 02:00, do: plan cancel --schedule a --date 2026-01-05}
expect:
  - 2026-01-06 09:00 a succeeded
