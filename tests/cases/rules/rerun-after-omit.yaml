# A rerun of an omitted run does not repeat what went on after it.
kind: Job
name: a
command: "true"
when: {at: 3:00}
---
kind: Job
name: b
command: "true"
after: a
---
kind: Scenario
name: rerun-after-omit
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: omit a}
  - {at: 2026-01-05 08:00, do: rerun a}
expect:
  - 2026-01-05 03:00 a omitted
  - 2026-01-05 03:00 b succeeded
  - 2026-01-05 08:00 a succeeded
