# Dated tests look back by days, and prev skips days with no run.
kind: Job
name: a
command: "true"
when: {days: {weekdays: [mon, wed]}, at: 1:00}
---
kind: Job
name: y
command: "true"
after: "a[yesterday]"
when: {calendar: weekdays, at: 5:00}
---
kind: Job
name: p
command: "true"
after: "a[prev]"
when: {calendar: weekdays, at: 5:00}
---
kind: Job
name: t
command: "true"
after: "a[today-3]"
when: {days: {weekdays: thu}, at: 5:00}
---
kind: Scenario
name: dated-yesterday-and-prev
from: 2026-01-05 00:00
to: 2026-01-09 00:00
outcomes:
  a: [{exit: 0}, {exit: 1}]
only: [y, p, t]
expect:
  - 2026-01-05 05:00 y unmet
  - 2026-01-06 05:00 y succeeded
  - 2026-01-07 05:00 y unmet
  - 2026-01-08 05:00 y unmet
  - 2026-01-05 05:00 p unmet
  - 2026-01-06 05:00 p succeeded
  - 2026-01-07 05:00 p succeeded
  - 2026-01-08 05:00 p unmet
  - 2026-01-08 05:00 t succeeded
