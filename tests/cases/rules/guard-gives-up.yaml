# A guard that gives up fails the run, and one that skips releases no success.
kind: Job
name: a
command: "true"
when: {at: 1:00}
guard: {command: x, else: delay, retry_in: 10m, give_up: 30m}
---
kind: Job
name: b
command: "true"
when: {at: 1:00}
guard: {command: x}
---
kind: Job
name: fa
command: "true"
after: "a:failed"
---
kind: Job
name: sb
command: "true"
after: "b:skipped"
---
kind: Job
name: eb
command: "true"
after: "b:ended"
---
kind: Scenario
name: guard-gives-up
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {guard: 1}
  b: {guard: 1}
expect:
  - 2026-01-05 01:00 a failed
  - 2026-01-05 01:30 fa succeeded
  - 2026-01-05 01:00 b skipped
  - 2026-01-05 01:00 sb succeeded
