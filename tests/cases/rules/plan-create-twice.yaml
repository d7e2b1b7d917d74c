# Creating a plan twice makes each order once, and manual submission still applies.
kind: Job
name: a
command: "true"
---
kind: Job
name: b
command: "true"
---
kind: Schedule
name: s
run: a
when: {at: 9:00}
plan: manual
---
kind: Schedule
name: t
run: b
when: {at: 9:00}
plan: manual
submit: manual
---
kind: Scenario
name: plan-create-twice
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan create --schedule s --date 2026-01-05}
  - {at: 2026-01-05 01:00, do: plan create --schedule t --date 2026-01-05}
  - {at: 2026-01-05 02:00, do: plan create --schedule s --date 2026-01-05}
  - {at: 2026-01-05 10:00, do: plan create --schedule s --date 2026-01-05}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 09:00 b missed
