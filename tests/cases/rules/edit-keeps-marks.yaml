# Orders that an edit does not move stay cancelled or suspended.
kind: Job
name: a
command: "true"
when: {days: {weekdays: [mon, tue, wed]}, at: 9:00}
---
kind: Scenario
name: edit-keeps-marks
from: 2026-01-05 00:00
to: 2026-01-09 00:00
steps:
  - {at: 2026-01-05 01:00, do: plan cancel --schedule a --date 2026-01-06}
  - {at: 2026-01-05 01:00, do: plan suspend --schedule a --date 2026-01-07}
  - at: 2026-01-05 02:00
    apply:
      - {kind: Job, name: a, command: "true", when: {days: {weekdays: mon-fri}, at: 9:00}}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-07 09:00 a missed
  - 2026-01-08 09:00 a succeeded
