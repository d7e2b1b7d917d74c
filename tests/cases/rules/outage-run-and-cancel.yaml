# Commands given in an outage take effect at the start, in order.
kind: Job
name: a
command: "true"
---
kind: Job
name: b
command: "true"
when: {at: 9:00}
---
kind: Job
name: c
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: outage-run-and-cancel
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: stop}
  - {at: 2026-01-05 02:00, do: run a}
  - {at: 2026-01-05 10:00, do: plan cancel --schedule b --date 2026-01-05}
  - {at: 2026-01-05 10:00, do: omit c}
  - {at: 2026-01-06 01:00, do: start}
expect:
  - 2026-01-06 01:00 a succeeded date=2026-01-05
  - 2026-01-05 09:00 c omitted
  - 2026-01-06 09:00 b succeeded
  - 2026-01-06 09:00 c succeeded
