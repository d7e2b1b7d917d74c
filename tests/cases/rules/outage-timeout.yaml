# A job that passes its timeout in an outage has failed.
kind: Job
name: a
command: "true"
when: {at: 1:00}
timeout: 30m
---
kind: Job
name: h
command: "true"
after: "a:failed"
---
kind: Scenario
name: outage-timeout
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h}
steps:
  - {at: 2026-01-05 01:10, do: stop}
  - {at: 2026-01-05 03:00, do: start}
expect:
  - 2026-01-05 01:00 a failed
  - 2026-01-05 03:00 h succeeded
