# A queued event survives an edit of its sensor.
kind: Sensor
name: sn
event: {name: go}
---
kind: Job
name: h
command: "true"
after: "event:sn and user:u"
---
kind: Scenario
name: edit-sensor-keeps-queued-event
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 02:00, do: emit go}
  - at: 2026-01-05 03:00
    apply:
      - {kind: Sensor, name: sn, event: {name: "go|run"}}
  - {at: 2026-01-05 04:00, do: post u}
  - {at: 2026-01-05 05:00, do: post u}
expect:
  - 2026-01-05 04:00 h succeeded
