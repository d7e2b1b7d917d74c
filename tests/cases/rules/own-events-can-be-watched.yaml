# The scheduler's own events start any job but the one that caused them.
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Job
name: h
command: "true"
after: "event:reconciler-run-failed"
---
kind: Scenario
name: own-events-can-be-watched
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {exit: 1}
  h: {exit: 1}
expect:
  - 2026-01-05 01:00 a failed
  - 2026-01-05 01:01 h failed
