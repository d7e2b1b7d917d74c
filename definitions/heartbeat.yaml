# yaml-language-server: $schema=../schemas/reconciler.schema.json
# Something to watch right away. Change `every` while `serve` runs, and save.
kind: Job
name: heartbeat
description: Measures the free disk space.
command: echo "FREE=$(df -Pk . | awk 'NR == 2 {print $4}')" >> "$RECONCILER_OUTPUT"
when:
  repeat: {every: 10s}
catch_up: none
overlap: skip
