# yaml-language-server: $schema=../schemas/reconciler.schema.json
kind: Settings
timezone: UTC
