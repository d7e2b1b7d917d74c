# Two schedules that start an idle job at one instant give two runs in turn.
kind: Job
name: a
command: "true"
---
kind: Job
name: b
command: "true"
overlap: skip
---
kind: Schedule
name: s
run: [a, b]
when: {at: 1:00}
---
kind: Schedule
name: t
run: [a, b]
when: {at: 1:00}
---
kind: Scenario
name: overlap-two-starts-at-one-instant
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 01:01 a succeeded
  - 2026-01-05 01:00 b succeeded
  - 2026-01-05 01:00 b skipped
