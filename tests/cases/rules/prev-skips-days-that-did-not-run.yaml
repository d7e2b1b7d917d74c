# Prev passes over a date whose start was only held.
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Job
name: p
command: "true"
after: "a[prev]"
when: {days: {weekdays: wed}, at: 5:00}
---
kind: Scenario
name: prev-skips-days-that-did-not-run
from: 2026-01-05 00:00
to: 2026-01-08 00:00
steps:
  - {at: 2026-01-05 12:00, do: hold a}
  - {at: 2026-01-06 12:00, do: release a}
only: [p]
expect:
  - 2026-01-07 05:00 p succeeded
