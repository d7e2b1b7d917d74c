# A time set by plan modify survives an edit that does not move the order.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-keeps-modified-order
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan modify --schedule a --date 2026-01-05 --at 11:00}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: [9:00, 20:00]}}
expect:
  - 2026-01-05 11:00 a succeeded
  - 2026-01-05 20:00 a succeeded
