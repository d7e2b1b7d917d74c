# A run unfinished at the end of a scenario shows its status then.
kind: Pool
name: p
slots: 1
---
kind: Job
name: a
command: "true"
when: {at: 1:00}
pools: {p: 1}
---
kind: Job
name: b
command: "true"
when: {at: 1:10}
pools: {p: 1}
---
kind: Job
name: g
command: "true"
when: {at: 1:00}
guard: {command: x, else: delay, retry_in: 5m}
---
kind: Job
name: v
command: "true"
when: {at: 1:00}
verify: x
---
kind: Job
name: w
command: "true"
after: "user:x"
when: {calendar: weekdays, at: 1:00}
wait: 5h
---
kind: Job
name: edge
command: "true"
when: {at: [0:00, 2:00]}
---
kind: Scenario
name: unfinished-rows
from: 2026-01-05 00:00
to: 2026-01-05 02:00
outcomes:
  a: {takes: 5h}
  g: {guard: 1}
  v: {verify: {takes: 5h, exit: 0}}
expect:
  - 2026-01-05 01:00 a running
  - 2026-01-05 01:10 b queued
  - 2026-01-05 01:00 g delayed
  - 2026-01-05 01:00 v pending
  - 2026-01-05 00:00 edge succeeded
