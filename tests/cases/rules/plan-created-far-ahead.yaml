# An order created and cancelled beyond the plan survives an edit.
kind: Job
name: a
command: "true"
when: {days: {monthdays: 25}, at: 9:00}
---
kind: Scenario
name: plan-created-far-ahead
from: 2026-01-05 00:00
to: 2026-01-27 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan create --schedule a --date 2026-01-25}
  - {at: 2026-01-05 02:00, do: plan cancel --schedule a --date 2026-01-25}
  - at: 2026-01-05 03:00
    apply:
      - {kind: Job, name: a, command: "true", when: {days: {monthdays: [25, 26]}, at: 9:00}}
expect:
  - 2026-01-26 09:00 a succeeded
