# Deleting an event does not reach into prerequisite lists.
kind: Job
name: a
command: "true"
when: {at: 1:00}
out: {create: x}
---
kind: Job
name: d
command: "true"
when: {at: 2:00}
out: {delete: x}
---
kind: Job
name: c
command: "true"
after: "event:x and user:go"
---
kind: Stream
name: s
jobs:
  j: {command: "true", after: "event:x and user:go"}
---
kind: Scenario
name: delete-spares-the-list
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 03:00, do: post go}
only: [c, s.j]
expect:
  - 2026-01-05 03:00 c succeeded
