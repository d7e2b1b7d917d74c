# An outage does not start a suspended order.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: suspended-through-outage
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan suspend --schedule a --date 2026-01-05}
  - {at: 2026-01-05 08:00, do: stop}
  - {at: 2026-01-05 10:00, do: start}
  - {at: 2026-01-05 11:00, do: plan resume --schedule a --date 2026-01-05}
expect:
  - 2026-01-05 11:00 a succeeded
