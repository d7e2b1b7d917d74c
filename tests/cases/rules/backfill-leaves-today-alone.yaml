# A run for another date satisfies only dated tests, and so do the runs that it starts.
kind: Job
name: a
command: "true"
out: {create: done}
---
kind: Job
name: plain
command: "true"
after: a
---
kind: Job
name: ev
command: "true"
after: "event:done"
---
kind: Job
name: dated
command: "true"
after: "a[today]"
---
kind: Job
name: next
command: "true"
after: dated
---
kind: Job
name: next-dated
command: "true"
after: "dated[today]"
---
kind: Scenario
name: backfill-leaves-today-alone
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: backfill a --from 2026-01-01 --to 2026-01-02}
expect:
  - 2026-01-05 01:00 a succeeded date=2026-01-01
  - 2026-01-05 01:01 a succeeded date=2026-01-02
  - 2026-01-05 01:01 dated succeeded date=2026-01-01
  - 2026-01-05 01:02 dated succeeded date=2026-01-02
  - 2026-01-05 01:02 next-dated succeeded date=2026-01-01
  - 2026-01-05 01:03 next-dated succeeded date=2026-01-02
