# A nested stream that waits expires at the turn, and the outer run does not succeed.
kind: Stream
name: inner
jobs:
  w: {command: "true"}
  x: {command: "true", after: "w and event:e"}
---
kind: Stream
name: s
when: {days: {weekdays: mon}, at: 6:00}
jobs:
  n: {stream: inner}
  z: {command: "true", after: n}
---
kind: Job
name: good
command: "true"
after: s
---
kind: Scenario
name: nested-expiry-is-no-success
from: 2026-01-05 00:00
to: 2026-01-08 00:00
only: [good, inner.x]
expect:
  - 2026-01-06 00:00 inner.x unmet
