# An ending at the instant of a start, or at the end of its wait, is in time.
kind: Job
name: a
command: "true"
when: {at: 8:00}
---
kind: Job
name: b
command: "true"
after: a
when: {calendar: weekdays, at: 9:00}
---
kind: Job
name: c
command: "true"
after: a
when: {calendar: weekdays, at: 8:30}
wait: 30m
---
kind: Scenario
name: ending-beats-the-start
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h}
expect:
  - 2026-01-05 08:00 a succeeded
  - 2026-01-05 09:00 b succeeded
  - 2026-01-05 09:00 c succeeded
