# Editing a condition keeps what its remaining terms have received.
kind: Job
name: c
command: "true"
after: "user:a and event:e and user:b"
---
kind: Scenario
name: edit-keeps-prerequisites
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: post a}
  - {at: 2026-01-05 01:00, do: emit e}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Job, name: c, command: "true", after: "user:a and event:e and user:d"}
  - {at: 2026-01-05 03:00, do: post d}
expect:
  - 2026-01-05 03:00 c succeeded
