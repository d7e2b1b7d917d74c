# Entries of one schedule that meet at an instant give one start, even across dates.
kind: Job
name: a
command: "true"
when: [{at: 9:00}, {cron: "0 9 * * *"}, {repeat: {every: 1h, begin: 09:00, end: 11:00}}]
---
kind: Job
name: b
command: "true"
when: [{days: {weekdays: mon}, at: 25:00}, {days: {weekdays: tue}, at: 1:00}]
---
kind: Scenario
name: one-instant-is-one-start
from: 2026-01-05 00:00
to: 2026-01-06 05:00
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 10:00 a succeeded
  - 2026-01-06 01:00 b succeeded
