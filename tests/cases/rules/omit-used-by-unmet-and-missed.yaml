# A start that ends unmet or missed uses up the omit, and a manual run does not.
kind: Job
name: u
command: "true"
after: "user:x"
when: {calendar: weekdays, at: 9:00}
---
kind: Job
name: m
command: "true"
when: {at: 9:30}
catch_up: none
---
kind: Job
name: r
command: "true"
when: {at: 8:00}
---
kind: Scenario
name: omit-used-by-unmet-and-missed
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: omit u}
  - {at: 2026-01-05 01:00, do: omit m}
  - {at: 2026-01-05 01:00, do: omit r}
  - {at: 2026-01-05 02:00, do: run r}
  - {at: 2026-01-05 09:10, do: stop}
  - {at: 2026-01-05 10:00, do: start}
  - {at: 2026-01-06 01:00, do: post x}
expect:
  - 2026-01-05 09:00 u unmet
  - 2026-01-06 09:00 u succeeded
  - 2026-01-05 09:30 m missed
  - 2026-01-06 09:30 m succeeded
  - 2026-01-05 02:00 r succeeded
  - 2026-01-05 08:00 r omitted
  - 2026-01-06 08:00 r succeeded
