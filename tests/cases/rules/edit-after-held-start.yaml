# A held start did not run, so its later replacement does.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-after-held-start
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: hold a}
  - {at: 2026-01-05 09:10, do: release a}
  - at: 2026-01-05 09:30
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 10:00}}
expect:
  - 2026-01-05 09:00 a held
  - 2026-01-05 10:00 a succeeded
