# Out rules fire in order, and a mention of the job's name replaces its own event.
kind: Stream
name: s
when: {at: 6:00}
jobs:
  a: {command: "true", out: [{create: x}, {delete: x}, {create: y}, {if: "rc:5", create: a}]}
  onx: {command: "true", after: x}
  ony: {command: "true", after: y}
  ona: {command: "true", after: a}
  st: {command: "true", after: "a:succeeded"}
---
kind: Scenario
name: stream-out-in-order
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 06:00 s.a succeeded
  - 2026-01-05 06:01 s.ony succeeded
  - 2026-01-05 06:01 s.st succeeded
