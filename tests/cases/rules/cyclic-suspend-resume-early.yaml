# Suspending and resuming a cyclic order between instances loses none.
kind: Job
name: a
command: "true"
when: {repeat: {every: 1h, begin: 08:00, end: 11:00}}
---
kind: Scenario
name: cyclic-suspend-resume-early
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:10, do: plan suspend --schedule a --date 2026-01-05}
  - {at: 2026-01-05 08:20, do: plan resume --schedule a --date 2026-01-05}
expect:
  - 2026-01-05 08:00 a succeeded
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 10:00 a succeeded
