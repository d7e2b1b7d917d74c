# Changing the Settings zone does not repeat the day's work.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-settings-zone-repeats-nothing
from: 2026-01-05T00:00Z
to: 2026-01-07T00:00Z
steps:
  - at: 2026-01-05T10:00Z
    apply:
      - {kind: Settings, timezone: America/New_York}
expect:
  - 2026-01-05T09:00Z a succeeded
  - 2026-01-06T14:00Z a succeeded
