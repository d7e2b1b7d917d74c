# yaml-language-server: $schema=../../schemas/reconciler.schema.json
kind: Job
name: statements
description: Prints the day's statements, once its books are closed.
labels: {team: ledger}
after: end-of-day[today]
not_before: 20:00
command: echo "statements for $RECONCILER_DATE"
