# yaml-language-server: $schema=../schemas/reconciler.schema.json
kind: Job
name: hello
description: Starts every 15 seconds. Edit it while the scheduler runs, and watch the change apply.
command: echo "hello, the business date is $RECONCILER_DATE"
when:
  repeat: {every: 15s}
