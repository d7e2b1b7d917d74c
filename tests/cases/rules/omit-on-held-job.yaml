# An omit on a held job goes first, then the hold returns.
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Job
name: b
command: "true"
after: a
---
kind: Job
name: r
command: "true"
after: "event:e"
---
kind: Scenario
name: omit-on-held-job
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 00:10, do: hold a}
  - {at: 2026-01-05 00:20, do: omit a}
  - {at: 2026-01-05 00:10, do: hold r}
  - {at: 2026-01-05 00:20, do: omit r}
  - {at: 2026-01-05 02:00, do: emit e}
  - {at: 2026-01-05 03:00, do: emit e}
expect:
  - 2026-01-05 01:00 a omitted
  - 2026-01-05 01:00 b succeeded
  - 2026-01-06 01:00 a held
  - 2026-01-05 02:00 r omitted
