# An empty term's negation is true, and a posting that lifts a negation starts the job.
kind: Job
name: c
command: "true"
after: "user:a and not user:b:failed"
---
kind: Scenario
name: negated-term
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: post a}
  - {at: 2026-01-05 02:00, do: post b failed}
  - {at: 2026-01-05 03:00, do: post a}
  - {at: 2026-01-05 04:00, do: post b}
expect:
  - 2026-01-05 01:00 c succeeded
  - 2026-01-05 04:00 c succeeded
