# Hold and release take labels and every job at once.
kind: Job
name: a
command: "true"
when: {at: [1:00, 3:00, 5:00]}
labels: {team: x}
---
kind: Job
name: b
command: "true"
when: {at: [1:00, 3:00, 5:00]}
---
kind: Job
name: h
command: "true"
after: "b:held"
---
kind: Scenario
name: hold-by-label-and-all
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 00:30, do: hold --label team=x}
  - {at: 2026-01-05 02:00, do: hold --all}
  - {at: 2026-01-05 04:00, do: release --all}
expect:
  - 2026-01-05 01:00 a held
  - 2026-01-05 01:00 b succeeded
  - 2026-01-05 03:00 a held
  - 2026-01-05 03:00 b held
  - 2026-01-05 04:00 h succeeded
  - 2026-01-05 05:00 a succeeded
  - 2026-01-05 05:00 b succeeded
