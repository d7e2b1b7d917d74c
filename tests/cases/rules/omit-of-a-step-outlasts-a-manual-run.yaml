# Running the stream by hand leaves a step's omit for the scheduled run.
kind: Stream
name: s
when: {at: 9:00}
jobs:
  a: {command: "true"}
---
kind: Scenario
name: omit-of-a-step-outlasts-a-manual-run
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: omit s.a}
  - {at: 2026-01-05 02:00, do: run s}
expect:
  - 2026-01-05 02:00 s.a succeeded
  - 2026-01-05 09:00 s.a omitted
