# A repair of the previous date starts a job that waits on prev.
kind: Job
name: a
command: "true"
when: {days: {weekdays: fri}, at: 1:00}
---
kind: Job
name: b
command: "true"
when: {days: {weekdays: mon}, at: 1:00}
---
kind: Job
name: c
command: "true"
after: "a[prev] and b[today]"
---
kind: Scenario
name: dated-prev-fixed-later
from: 2026-01-09 00:00
to: 2026-01-13 00:00
outcomes:
  a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-12 08:00, do: rerun a}
only: [c]
expect:
  - 2026-01-12 08:01 c succeeded date=2026-01-12
