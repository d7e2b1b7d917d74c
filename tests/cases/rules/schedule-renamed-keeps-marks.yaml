# A cancelled order stays cancelled when its schedule gets another name.
{kind: Job, name: a, command: "true"}
---
{kind: Schedule, name: old, run: a, when: {at: 18:00}}
---
kind: Scenario
name: schedule-renamed-keeps-marks
from: 2026-01-05 00:00
to: 2026-01-07 00:00
steps:
  - {at: 2026-01-05 10:00, do: plan cancel --schedule old --date 2026-01-05}
  - at: 2026-01-05 12:00
    apply: [{kind: Schedule, name: new, run: a, when: {at: 18:00}}]
    remove: [Schedule/old]
expect:
  - 2026-01-06 18:00 a succeeded
