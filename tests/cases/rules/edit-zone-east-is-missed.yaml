# A zone change that puts today's start in the past records it missed.
kind: Job
name: a
command: "true"
---
kind: Schedule
name: s
run: a
when: {at: 9:00}
---
kind: Scenario
name: edit-zone-east-is-missed
from: 2026-01-05 00:00
to: 2026-01-06 12:00
steps:
  - at: 2026-01-05 05:00
    apply:
      - {kind: Schedule, name: s, run: a, timezone: Asia/Tokyo, when: {at: 9:00}}
expect:
  - 2026-01-05 00:00 a missed date=2026-01-05
  - 2026-01-06 00:00 a succeeded date=2026-01-06
