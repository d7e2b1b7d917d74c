# Each order name of one start sees the met condition.
kind: Job
name: c
command: "true"
after: "user:a"
---
kind: Schedule
name: s
run: c
when: {calendar: weekdays, at: 9:00}
orders: {x: {}, y: {}}
---
kind: Scenario
name: scheduled-orders-share-a-condition
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: post a}
expect:
  - 2026-01-05 09:00 c succeeded
  - 2026-01-05 09:00 c succeeded
