# A release does not start a job again on terms that are only kept.
kind: Job
name: a
command: "true"
after: "user:u"
keep: always
---
kind: Scenario
name: release-starts-nothing-new
from: 2026-01-05 00:00
to: 2026-01-06 00:00
steps:
  - {at: 2026-01-05 01:00, do: post u}
  - {at: 2026-01-05 02:00, do: hold a}
  - {at: 2026-01-05 03:00, do: release a}
expect:
  - 2026-01-05 01:00 a succeeded
