# A short keep_open does not end a run before the period turns.
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 6:00}
keep_open: 1h
jobs:
  a: {command: "true", after: "event:e"}
---
kind: Scenario
name: stream-keep-open-short
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 12:00, do: emit e}
expect:
  - 2026-01-05 12:00 s.a succeeded
