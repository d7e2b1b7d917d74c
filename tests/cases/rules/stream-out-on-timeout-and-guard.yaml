# An out rule for failure fires on a timeout and on a guard that gives up.
kind: Stream
name: s
when: {at: 1:00}
jobs:
  a: {command: "true", timeout: 10m, out: {if: "a:failed", create: x}}
  g: {command: "true", guard: {command: x, else: delay, retry_in: 10m, give_up: 20m}, out: {if: "not rc:0", create: y}}
  hx: {command: "true", after: x}
  hy: {command: "true", after: y}
---
kind: Scenario
name: stream-out-on-timeout-and-guard
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes:
  s.a: {takes: 1h}
  s.g: {guard: 1}
only: [s.hx, s.hy]
expect:
  - 2026-01-05 01:10 s.hx succeeded
  - 2026-01-05 01:20 s.hy succeeded
