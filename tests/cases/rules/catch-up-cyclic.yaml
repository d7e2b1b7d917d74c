# Catch-up treats each instance of a repeat as a start.
kind: Job
name: l
command: "true"
when: {repeat: {every: 1h, begin: 08:00, end: 12:00}}
---
kind: Job
name: a
command: "true"
when: {repeat: {every: 1h, begin: 08:00, end: 12:00}}
catch_up: all
---
kind: Scenario
name: catch-up-cyclic
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 07:00, do: stop}
  - {at: 2026-01-05 10:30, do: start}
expect:
  - 2026-01-05 08:00 l missed
  - 2026-01-05 09:00 l missed
  - 2026-01-05 10:30 l succeeded
  - 2026-01-05 11:00 l succeeded
  - 2026-01-05 10:30 a succeeded
  - 2026-01-05 10:31 a succeeded
  - 2026-01-05 10:32 a succeeded
  - 2026-01-05 11:00 a succeeded
