# yaml-language-server: $schema=../schemas/reconciler.schema.json
kind: Job
name: record-heartbeat
description: Reacts to each heartbeat, and is passed what it measured.
after: heartbeat
command: echo "$RECONCILER_EVENT_FREE KiB free"
