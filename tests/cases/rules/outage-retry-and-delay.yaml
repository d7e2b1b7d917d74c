# A retry and a delay that fall due in an outage start after it.
kind: Job
name: a
command: "true"
when: {at: 1:00}
retry: {times: 1, delay: 30m}
---
kind: Job
name: b
command: "true"
after: a
---
kind: Job
name: d
command: "true"
when: {at: 1:00}
delay: 30m
---
kind: Scenario
name: outage-retry-and-delay
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 01:10, do: stop}
  - {at: 2026-01-05 03:00, do: start}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 03:01 b succeeded
  - 2026-01-05 03:00 d succeeded
