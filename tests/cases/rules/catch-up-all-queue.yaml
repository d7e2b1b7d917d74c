# Caught-up starts queue behind each other under overlap queue, however many there are.
kind: Job
name: a
command: "true"
when: {at: [7:00, 8:00, 9:00, 9:30]}
catch_up: all
---
kind: Scenario
name: catch-up-all-queue
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 06:00, do: stop}
  - {at: 2026-01-05 10:00, do: start}
expect:
  - 2026-01-05 10:00 a succeeded
  - 2026-01-05 10:01 a succeeded
  - 2026-01-05 10:02 a succeeded
  - 2026-01-05 10:03 a succeeded
