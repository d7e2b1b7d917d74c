# The suspended repeat of a day's work ends cancelled, with no row.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-later-left-alone
from: 2026-01-05 00:00
to: 2026-01-08 00:00
steps:
  - at: 2026-01-05 09:30
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 10:00}}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-06 10:00 a succeeded
  - 2026-01-07 10:00 a succeeded
