# Yesterday's late success starts today's waiting run.
kind: Job
name: a
command: "true"
when: {days: {weekdays: mon}, at: 23:00}
---
kind: Job
name: b
command: "true"
when: {days: {weekdays: tue}, at: 0:30}
---
kind: Job
name: c
command: "true"
after: "a[yesterday] and b[today]"
---
kind: Job
name: w
command: "true"
after: "a[yesterday]"
when: {days: {weekdays: tue}, at: 0:30}
wait: 4h
---
kind: Scenario
name: dated-yesterday-completes-today
from: 2026-01-05 00:00
to: 2026-01-07 00:00
outcomes:
  a: {takes: 3h}
only: [c, w]
expect:
  - 2026-01-06 02:00 c succeeded date=2026-01-06
  - 2026-01-06 02:00 w succeeded date=2026-01-06
