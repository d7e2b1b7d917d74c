# A repeat whose begin moves goes on from the edit.
kind: Job
name: a
command: "true"
when: {repeat: {every: 1h, begin: 08:00, end: 12:00}}
---
kind: Scenario
name: edit-cyclic-new-begin
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 09:40
    apply:
      - {kind: Job, name: a, command: "true", when: {repeat: {every: 1h, begin: 07:15, end: 12:00}}}
expect:
  - 2026-01-05 08:00 a succeeded
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 10:15 a succeeded
  - 2026-01-05 11:15 a succeeded
