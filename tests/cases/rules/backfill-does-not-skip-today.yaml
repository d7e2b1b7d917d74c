# Today's start waits for a run of another date, and goes before the rest of them.
{kind: Job, name: a, command: "true", when: {at: 9:00}, overlap: skip}
---
kind: Scenario
name: backfill-does-not-skip-today
from: 2026-01-05 00:00
to: 2026-01-05 12:00
outcomes: {a: {takes: 30m}}
steps:
  - {at: 2026-01-05 08:45, do: backfill a --from 2026-01-01 --to 2026-01-02}
expect:
  - 2026-01-05 08:45 a succeeded date=2026-01-01
  - 2026-01-05 09:15 a succeeded date=2026-01-05
  - 2026-01-05 09:45 a succeeded date=2026-01-02
