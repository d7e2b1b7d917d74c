# Rewriting a start as cron keeps its order and marks.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-cron-to-at
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan cancel --schedule a --date 2026-01-06}
  - at: 2026-01-05 09:00:30
    apply:
      - {kind: Job, name: a, command: "true", when: {cron: "0 9 * * *"}}
expect:
  - 2026-01-05 09:00 a succeeded
