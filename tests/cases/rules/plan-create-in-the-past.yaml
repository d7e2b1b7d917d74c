# Creating yesterday's plan does not repeat a start that ran.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: plan-create-in-the-past
from: 2026-01-05 00:00
to: 2026-01-06 08:00
steps:
  - {at: 2026-01-06 01:00, do: plan create --schedule a --date 2026-01-05}
expect:
  - 2026-01-05 09:00 a succeeded
