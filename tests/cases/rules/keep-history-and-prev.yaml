# A previous run older than keep_history is still found by prev.
kind: Settings
keep_history: 10d
---
kind: Job
name: a
command: "true"
after: "a[prev] or user:seed"
when: {days: {monthdays: 5}, at: 1:00}
---
kind: Scenario
name: keep-history-and-prev
from: 2026-01-05 00:00
to: 2026-02-06 00:00
steps:
  - {at: 2026-01-05 00:30, do: post seed}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-02-05 01:00 a succeeded
