# yaml-language-server: $schema=../schemas/reconciler.schema.json
kind: Job
name: goodbye
description: Reacts each time that hello succeeds.
command: echo goodbye
after: hello
