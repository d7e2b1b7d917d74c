# Catch-up of every start queues even under overlap skip.
kind: Job
name: a
command: "true"
when: {at: [7:00, 8:00]}
catch_up: all
overlap: skip
---
kind: Scenario
name: overlap-skip-catch-up-all
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 06:00, do: stop}
  - {at: 2026-01-05 10:00, do: start}
expect:
  - 2026-01-05 10:00 a succeeded
  - 2026-01-05 10:01 a succeeded
