# An order put off by the operator and then edited runs once.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-modified-later-order
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan modify --schedule a --date 2026-01-05 --at 15:00}
  - at: 2026-01-05 10:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 8:00}}
expect:
  - 2026-01-05 15:00 a succeeded
