# An order moved earlier and run is not repeated by an edit of its time.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: modify-earlier-then-edit
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan modify --schedule a --date 2026-01-05 --at 03:00}
  - at: 2026-01-05 04:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 10:00}}
expect:
  - 2026-01-05 03:00 a succeeded
