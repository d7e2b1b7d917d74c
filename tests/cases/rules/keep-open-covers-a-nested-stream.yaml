# The outer stream's `keep_open` keeps a nested one open too.
kind: Stream
name: o
when: {days: {weekdays: mon}, at: 9:00}
keep_open: 2d
jobs:
  n: {stream: i}
  z: {command: "true", after: n}
---
kind: Stream
name: i
jobs:
  a: {command: "true", after: event:e}
---
kind: Scenario
name: keep-open-covers-a-nested-stream
from: 2026-01-05 00:00
to: 2026-01-06 12:00
steps:
  - {at: 2026-01-06 08:00, do: emit e}
expect:
  - 2026-01-06 08:00 i.a succeeded date=2026-01-05
  - 2026-01-06 08:01 o.z succeeded
