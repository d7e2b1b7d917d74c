# Verify runs after a failed command and decides the status.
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
name: verify-overrules-command
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {exit: 3, verify: {takes: 2m, exit: 0}}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 01:03 b succeeded
