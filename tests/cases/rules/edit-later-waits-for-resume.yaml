# A start moved later after it ran is suspended, and starts on resume.
kind: Job
name: a
command: "true"
when: {at: 9:00}
---
kind: Scenario
name: edit-later-waits-for-resume
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - at: 2026-01-05 09:30
    apply:
      - {kind: Job, name: a, command: "true", when: {at: 10:00}}
  - {at: 2026-01-05 11:00, do: plan resume --schedule a --date 2026-01-05}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 11:00 a succeeded date=2026-01-05
