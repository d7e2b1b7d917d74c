# A held job on its off day does not hold up the stream.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  w: {command: "true", days: {weekdays: fri}, delay: 1h}
  n: {command: "true", after: w}
---
kind: Scenario
name: stream-off-day-before-hold
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: hold s.w}
expect:
  - 2026-01-05 06:00 s.w off_day
  - 2026-01-05 06:00 s.n succeeded
