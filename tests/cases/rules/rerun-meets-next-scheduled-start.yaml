# A rerun's success counts for a scheduled job that was unmet.
kind: Job
name: a
command: "true"
when: {at: 3:00}
---
kind: Job
name: j
command: "true"
after: "a and user:u"
when: {calendar: weekdays, at: [4:00, 9:00]}
---
kind: Scenario
name: rerun-meets-next-scheduled-start
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 05:00, do: rerun a}
  - {at: 2026-01-05 06:00, do: post u}
only: [j]
expect:
  - 2026-01-05 04:00 j unmet
  - 2026-01-05 09:00 j succeeded
