# The edit rule holds for each target and order name.
kind: Job
name: a
command: "true"
---
kind: Job
name: b
command: "true"
---
kind: Schedule
name: s
run: [a, b]
when: {at: 9:00}
orders: {x: {}, y: {}}
---
kind: Scenario
name: edit-moves-every-target
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 10:00
    apply:
      - {kind: Schedule, name: s, run: [a, b], when: {at: 11:00}, orders: {x: {}, y: {}}}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 09:00 b succeeded
  - 2026-01-05 09:00 b succeeded
