# Resuming an order that was never submitted does not submit it.
kind: Job
name: a
command: "true"
---
kind: Schedule
name: s
run: a
when: {at: 9:00}
submit: manual
---
kind: Scenario
name: suspended-manual-order-stays-unsubmitted
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan suspend --schedule s --date 2026-01-05}
  - {at: 2026-01-05 02:00, do: plan resume --schedule s --date 2026-01-05}
expect:
  - 2026-01-05 09:00 a missed
