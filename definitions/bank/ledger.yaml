# yaml-language-server: $schema=../../schemas/reconciler.schema.json
kind: Pool
name: ledger
description: Connections to the ledger database.
slots: 2
