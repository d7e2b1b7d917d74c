# Catch-up keeps the newest start of each order name.
kind: Job
name: a
command: "true"
---
kind: Schedule
name: s
run: a
when: {at: [8:00, 9:00]}
orders: {x: {}, y: {}}
---
kind: Scenario
name: catch-up-each-order-name
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 07:00, do: stop}
  - {at: 2026-01-05 10:00, do: start}
expect:
  - 2026-01-05 08:00 a missed
  - 2026-01-05 08:00 a missed
  - 2026-01-05 10:00 a succeeded
  - 2026-01-05 10:00 a succeeded
