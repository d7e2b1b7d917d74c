# A run that waits to retry still counts for overlap.
kind: Job
name: a
command: "true"
when: {at: [1:00, 1:05]}
retry: {times: 1, delay: 10m}
overlap: skip
---
kind: Job
name: b
command: "true"
when: {at: [1:00, 1:05]}
retry: {times: 1, delay: 10m}
---
kind: Scenario
name: retry-wait-is-unfinished
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 1}, {exit: 0}]
  b: [{exit: 1}, {exit: 0}]
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 01:05 a skipped
  - 2026-01-05 01:00 b succeeded
  - 2026-01-05 01:12 b succeeded
