# yaml-language-server: $schema=../schemas/reconciler.schema.json
kind: Scenario
name: goodbye-follows-hello
description: A test, run by `reconciler test` on a virtual clock. The first hello fails, so nothing follows it.
from: 2026-01-05 09:00:00
to: 2026-01-05 09:00:30
outcomes:
  hello:
    - {takes: 1s, exit: 1}
    - {takes: 1s}
  goodbye: {takes: 1s}
expect:
  - 2026-01-05 09:00:00 hello failed
  - 2026-01-05 09:00:15 hello succeeded
  - 2026-01-05 09:00:16 goodbye succeeded
