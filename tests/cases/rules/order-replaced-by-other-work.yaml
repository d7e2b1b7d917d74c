# An order with other variables is other work, and takes no marks over.
{kind: Job, name: a, command: "true", parameters: {r: {}}}
---
{kind: Schedule, name: s, run: a, when: {at: 18:00}, orders: {eu: {r: eu}}}
---
kind: Scenario
name: order-replaced-by-other-work
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 10:00, do: plan cancel --schedule s --date 2026-01-05}
  - at: 2026-01-05 12:00
    apply: [{kind: Schedule, name: s, run: a, when: {at: 18:00}, orders: {us: {r: us}}}]
expect:
  - 2026-01-05 18:00 a succeeded
