# A timeout is a failure that is retried, and each attempt has the whole timeout.
kind: Job
name: a
command: "true"
when: {at: 1:00}
timeout: 10m
retry: {times: 1, delay: 1m}
---
kind: Job
name: b
command: "true"
after: a
---
kind: Scenario
name: retry-after-timeout
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{takes: 1h}, {takes: 9m}]
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 01:20 b succeeded
