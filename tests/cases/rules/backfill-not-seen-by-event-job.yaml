# An event raised for another date does not hit today's event job or sensor.
kind: Job
name: d
command: "true"
out: {create: go}
---
kind: Sensor
name: sn
event: {name: go}
---
kind: Job
name: h
command: "true"
after: "event:sn"
---
kind: Stream
name: s
when: {at: 1:00}
jobs:
  w: {wait_for: {event: {name: go}}, timeout: 3h}
---
kind: Scenario
name: backfill-not-seen-by-event-job
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 02:00, do: run d --date 2026-01-02}
only: [s.w, h]
expect:
  - 2026-01-05 01:00 s.w failed
