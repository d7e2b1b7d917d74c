# A manual run for today's date is an ordinary run.
kind: Job
name: a
command: "true"
---
kind: Job
name: plain
command: "true"
after: a
---
kind: Scenario
name: run-with-todays-date
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 02:00, do: run a --date 2026-01-05}
expect:
  - 2026-01-05 02:00 a succeeded
  - 2026-01-05 02:01 plain succeeded
