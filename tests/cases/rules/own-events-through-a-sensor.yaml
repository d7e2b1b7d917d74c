# A job's own failure does not start it again by way of a sensor.
kind: Sensor
name: bad
event: {name: reconciler-run-failed}
---
kind: Job
name: a
command: "true"
when: {at: 1:00}
---
kind: Job
name: h
command: "true"
after: "event:bad"
---
kind: Scenario
name: own-events-through-a-sensor
from: 2026-01-05 00:00
to: 2026-01-05 01:10
outcomes:
  a: {exit: 1}
  h: {exit: 1}
expect:
  - 2026-01-05 01:00 a failed
  - 2026-01-05 01:01 h failed
