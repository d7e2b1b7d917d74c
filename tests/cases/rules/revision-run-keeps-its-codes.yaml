# A run is judged by the revision that it started with, and a rerun by the current one.
kind: Job
name: a
command: "true"
when: {at: 6:00}
---
kind: Scenario
name: revision-run-keeps-its-codes
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 1h, exit: 3}
steps:
  - at: 2026-01-05 06:30
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 6:00}, ok_codes: 3}
  - {at: 2026-01-05 08:00, do: rerun a}
expect:
  - 2026-01-05 06:00 a failed
  - 2026-01-05 08:00 a succeeded
