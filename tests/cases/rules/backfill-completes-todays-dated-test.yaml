# A run for yesterday can be the last thing that today's reaction needs.
{kind: Job, name: a, command: "true"}
---
{kind: Job, name: b, command: "true", when: {at: 9:00}}
---
{kind: Job, name: c, command: "true", after: "a[yesterday] and b[today]"}
---
kind: Scenario
name: backfill-completes-todays-dated-test
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 10:00, do: run a --date 2026-01-04}
expect:
  - 2026-01-05 09:00 b succeeded
  - 2026-01-05 10:00 a succeeded date=2026-01-04
  - 2026-01-05 10:01 c succeeded date=2026-01-05
