# A plain rerun does not repeat what followed its out event.
kind: Job
name: a
command: "true"
when: {at: 3:00}
out: {create: e}
---
kind: Job
name: b
command: "true"
after: "event:e"
---
kind: Scenario
name: rerun-plain-spares-event-followers
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 08:00, do: rerun a}
only: [b]
expect:
  - 2026-01-05 03:01 b succeeded
