# A second start added to a day that has run is a real start.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-adds-a-second-start
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 10:00
    apply:
      - {kind: Job, name: a, command: "true", when: {at: [8:00, 9:00, 15:00]}}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 15:00 a succeeded
