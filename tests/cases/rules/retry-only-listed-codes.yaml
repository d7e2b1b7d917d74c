# Only the listed codes are retried, and a warning never is.
kind: Job
name: a
command: "true"
when: {at: 1:00}
retry: {times: 3, delay: 1m, codes: 75}
---
kind: Job
name: w
command: "true"
when: {at: 1:00}
retry: {times: 3, delay: 1m}
warning_codes: 2
---
kind: Scenario
name: retry-only-listed-codes
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: [{exit: 75}, {exit: 1}, {exit: 0}]
  w: [{exit: 2}, {exit: 0}]
expect:
  - 2026-01-05 01:00 a failed
  - 2026-01-05 01:00 w warning
