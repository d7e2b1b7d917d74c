# A run by hand is its date's one run.
kind: Stream
name: u
jobs:
  x: {command: "true", after: event:e}
---
kind: Scenario
name: self-opening-after-a-manual-run
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: run u}
  - {at: 2026-01-05 02:00, do: emit e}
expect:
  - 2026-01-05 02:00 u.x succeeded
