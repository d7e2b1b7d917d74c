# A command that ends in an outage is verified after it.
kind: Job
name: a
command: "true"
when: {at: 1:00}
verify: x
---
kind: Job
name: b
command: "true"
after: a
---
kind: Scenario
name: outage-verify-afterwards
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 10m, verify: {takes: 2m, exit: 0}}
steps:
  - {at: 2026-01-05 01:05, do: stop}
  - {at: 2026-01-05 03:00, do: start}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 03:02 b succeeded
