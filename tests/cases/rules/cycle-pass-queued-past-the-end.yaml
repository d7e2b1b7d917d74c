# No pass begins after `end`, not even one that was queued in time.
{kind: Settings, max_running: 1}
---
{kind: Job, name: a, command: "true", when: {at: 8:00}, cycle: {every: 10m, end: 08:15}}
---
{kind: Job, name: hog, command: "true", when: {at: 8:05}}
---
kind: Scenario
name: cycle-pass-queued-past-the-end
from: 2026-01-05 00:00
to: 2026-01-05 12:00
outcomes: {hog: {takes: 1h}}
expect:
  - 2026-01-05 08:00 a succeeded
  - 2026-01-05 08:05 hog succeeded
  - 2026-01-05 08:10 a skipped
