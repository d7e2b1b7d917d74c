# Changing plan or submit to auto makes no earlier start, and submits later ones.
kind: Job
name: a
command: "true"
---
kind: Job
name: b
command: "true"
---
kind: Schedule
name: s
run: a
when: {at: [9:00, 15:00]}
plan: manual
catch_up: all
---
kind: Schedule
name: t
run: b
when: {at: 15:00}
submit: manual
---
kind: Scenario
name: edit-manual-to-auto
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 12:00
    apply:
      - {kind: Schedule, name: s, run: a, when: {at: [9:00, 15:00]}, catch_up: all}
      - {kind: Schedule, name: t, run: b, when: {at: 15:00}}
expect:
  - 2026-01-05 15:00 a succeeded
  - 2026-01-05 15:00 b succeeded
