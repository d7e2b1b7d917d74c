# An edit that makes a condition true starts nothing without a posting.
kind: Job
name: c
command: "true"
after: "user:a and user:b"
---
kind: Scenario
name: edit-condition-already-true
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: post a}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Job, name: c, command: "true", after: "user:a"}
expect: []
