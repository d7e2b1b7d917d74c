# The queue is served by priority, then arrival, after the starts of that instant.
kind: Settings
max_running: 1
---
kind: Job
name: first
command: "true"
when: {at: 1:00}
---
kind: Job
name: z
command: "true"
when: {at: 1:10}
---
kind: Job
name: y
command: "true"
when: {at: 1:20}
---
kind: Job
name: urgent
command: "true"
when: {at: 2:00}
priority: 5
---
kind: Job
name: react
command: "true"
after: first
priority: 3
---
kind: Scenario
name: queue-by-priority-and-arrival
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  first: {takes: 1h}
expect:
  - 2026-01-05 01:00 first succeeded
  - 2026-01-05 02:00 urgent succeeded
  - 2026-01-05 02:01 react succeeded
  - 2026-01-05 02:02 z succeeded
  - 2026-01-05 02:03 y succeeded
