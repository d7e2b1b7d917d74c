# A held start of a reactive job is recorded held and keeps the list.
kind: Job
name: a
command: "true"
after: "user:u"
when: {calendar: weekdays, at: 9:00}
---
kind: Scenario
name: hold-scheduled-reactive-keeps-list
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 01:00, do: post u}
  - {at: 2026-01-05 02:00, do: hold a}
  - {at: 2026-01-05 10:00, do: release a}
expect:
  - 2026-01-05 09:00 a held
  - 2026-01-06 09:00 a succeeded
