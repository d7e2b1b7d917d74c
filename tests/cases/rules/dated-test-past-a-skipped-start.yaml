# A start that gave way to a running one does not hide that one's success.
{kind: Job, name: a, command: "true", when: {at: [9:00, 9:10]}, overlap: skip}
---
{kind: Job, name: b, command: "true", after: "a[today]"}
---
kind: Scenario
name: dated-test-past-a-skipped-start
from: 2026-01-05 00:00
to: 2026-01-06 00:00
outcomes: {a: {takes: 30m}}
expect:
  - 2026-01-05 09:00 a succeeded
  - 2026-01-05 09:10 a skipped
  - 2026-01-05 09:30 b succeeded
