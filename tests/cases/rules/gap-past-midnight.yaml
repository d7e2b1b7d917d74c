# A time past 24:00 is a clock time of the next morning, also on a day that the clocks change.
kind: Settings
timezone: Europe/Berlin
---
kind: Job
name: a
command: "true"
when: {days: {weekdays: sat}, at: [26:30, 28:00]}
---
kind: Job
name: b
command: "true"
after: "event:e"
not_before: 28:00
---
kind: Scenario
name: gap-past-midnight
from: 2026-03-28 00:00
to: 2026-03-30 00:00
steps:
  - {at: 2026-03-28 12:00, do: emit e}
expect:
  - 2026-03-29T01:00Z a succeeded date=2026-03-28
  - 2026-03-29T02:00Z a succeeded date=2026-03-28
  - 2026-03-29T02:00Z b succeeded
