# A hold stops a retry until release.
kind: Job
name: a
command: "true"
when: {at: 1:00}
retry: {times: 1, delay: 10m}
---
kind: Job
name: z
command: "true"
after: a
---
kind: Scenario
name: hold-retry
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 1}, {exit: 0}]
steps:
  - {at: 2026-01-05 01:05, do: hold a}
  - {at: 2026-01-05 03:00, do: release a}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 03:01 z succeeded
