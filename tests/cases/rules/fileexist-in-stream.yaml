# A file test in a stream is read again whenever the condition is checked.
kind: Stream
name: s
when: {at: 1:00}
jobs:
  a: {command: "true"}
  b: {command: "true", after: "a and not fileexist:/no/such%20file"}
---
kind: Scenario
name: fileexist-in-stream
from: 2026-01-05 00:00
to: 2026-01-06 00:00
expect:
  - 2026-01-05 01:00 s.a succeeded
  - 2026-01-05 01:01 s.b succeeded
