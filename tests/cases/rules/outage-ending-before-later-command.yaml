# An ending in an outage is applied before a later posting.
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Job
name: c
command: "true"
after: "a and not user:stop"
---
kind: Scenario
name: outage-ending-before-later-command
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  a: {takes: 30m}
steps:
  - {at: 2026-01-05 01:10, do: stop}
  - {at: 2026-01-05 02:00, do: post stop}
  - {at: 2026-01-05 03:00, do: start}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 03:00 c succeeded
