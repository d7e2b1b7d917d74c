# A step that is a stream holds its pool until that stream ends, but no slot of max_running.
{kind: Settings, max_running: 1}
---
{kind: Pool, name: p, slots: 1}
---
kind: Stream
name: o
when: {at: 9:00}
jobs:
  n: {stream: i, pools: {p: 1}}
---
kind: Stream
name: i
jobs:
  a: {command: "true"}
  b: {command: "true", after: a, delay: 1h}
---
{kind: Job, name: c, command: "true", when: {at: 9:30}, pools: {p: 1}}
---
kind: Scenario
name: pool-of-a-nested-stream
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 09:00 i.a succeeded
  - 2026-01-05 10:01 i.b succeeded
  - 2026-01-05 10:02 c succeeded
