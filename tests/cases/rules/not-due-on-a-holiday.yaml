# A job with no start on the date counts as not due.
kind: Job
name: fx
command: "true"
when: {days: {weekdays: mon}, at: 2:00}
---
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Job
name: c
command: "true"
after: "a[today] and (fx[today] or fx:not_due)"
---
kind: Scenario
name: not-due-on-a-holiday
from: 2026-01-05 00:00
to: 2026-01-07 00:00
only: [c]
expect:
  - 2026-01-05 02:01 c succeeded
  - 2026-01-06 01:01 c succeeded
