# An off day that stops ends the chain without failing the stream.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  w: {command: "true", days: {weekdays: fri}, off_day: stop}
  n: {command: "true", after: w}
  k: {command: "true", after: "w:skipped"}
  p: {command: "true", days: {weekdays: fri}, out: {if: "rc:0", create: x}}
  q: {command: "true", after: x}
---
kind: Job
name: z
command: "true"
after: s
---
kind: Scenario
name: stream-off-day-stop
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 06:00 s.w skipped
  - 2026-01-05 06:00 s.k succeeded
  - 2026-01-05 06:00 s.p off_day
  - 2026-01-05 06:00 s.q succeeded
  - 2026-01-05 06:01 z succeeded
