# An interval sensor keeps its rhythm over a short restart and an unrelated edit.
kind: Sensor
name: tick
interval: 1h
---
kind: Job
name: a
command: "true"
after: "event:tick"
---
kind: Scenario
name: interval-sensor-over-restart
from: 2026-01-05 00:00
to: 2026-01-05 03:30
steps:
  - {at: 2026-01-05 01:20, do: stop}
  - {at: 2026-01-05 01:30, do: start}
  - at: 2026-01-05 02:20
    apply:
      - {kind: Job, name: other, command: "true"}
expect:
  - 2026-01-05 01:00 a succeeded
  - 2026-01-05 02:00 a succeeded
  - 2026-01-05 03:00 a succeeded
