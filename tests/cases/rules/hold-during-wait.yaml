# A hold on a start that waits for its condition records it held.
kind: Job
name: a
command: "true"
after: "user:x"
when: {calendar: weekdays, at: 1:00}
wait: 5h
---
kind: Scenario
name: hold-during-wait
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 02:00, do: hold a}
  - {at: 2026-01-05 03:00, do: post x}
  - {at: 2026-01-05 08:00, do: release a}
expect:
  - 2026-01-05 01:00 a held
