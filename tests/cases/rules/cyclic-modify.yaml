# Modifying a cyclic order's time moves the instances that remain.
kind: Job
name: a
command: "true"
when: {repeat: {every: 1h, begin: 08:00, end: 11:00}}
---
kind: Scenario
name: cyclic-modify
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:10, do: plan modify --schedule a --date 2026-01-05 --at 09:30}
expect:
  - 2026-01-05 08:00 a succeeded
  - 2026-01-05 09:30 a succeeded
  - 2026-01-05 10:30 a succeeded
