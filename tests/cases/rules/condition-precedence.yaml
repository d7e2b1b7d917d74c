# Not binds tighter than and, and keywords and letters ignore case.
kind: Job
name: c
command: "true"
after: "NOT user:a:t AND user:b:Succeeded Or user:c:W"
---
kind: Scenario
name: condition-precedence
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: post b}
  - {at: 2026-01-05 02:00, do: post a failed}
  - {at: 2026-01-05 03:00, do: post b}
  - {at: 2026-01-05 04:00, do: post c}
  - {at: 2026-01-05 05:00, do: post c warning}
expect:
  - 2026-01-05 01:00 c succeeded
  - 2026-01-05 05:00 c succeeded
