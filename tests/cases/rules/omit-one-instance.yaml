# An omit takes one instance of a repeat, and all of a cycle.
kind: Job
name: a
command: "true"
when: {repeat: {every: 1h, begin: 08:00, end: 10:00}}
---
kind: Job
name: c
command: "true"
when: {at: 8:00}
cycle: {every: 1h, limit: 3}
---
kind: Scenario
name: omit-one-instance
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 00:10, do: omit a}
  - {at: 2026-01-05 00:10, do: omit c}
expect:
  - 2026-01-05 08:00 a omitted
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 08:00 c omitted
