# A sensor that watches events delivers a hit from an outage once.
kind: Sensor
name: sn
event: {name: "go.*"}
---
kind: Job
name: h
command: "true"
after: "event:sn"
---
kind: Scenario
name: sensor-hit-in-outage-comes-once
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: stop}
  - {at: 2026-01-05 02:00, do: emit go1}
  - {at: 2026-01-05 03:00, do: start}
  - {at: 2026-01-05 04:00, do: stop}
  - {at: 2026-01-05 05:00, do: start}
expect:
  - 2026-01-05 03:00 h succeeded
