# yaml-language-server: $schema=../../schemas/reconciler.schema.json
kind: Scenario
name: the-ledger-does-not-balance
description: It fails, is rerun with small differences, and those are accepted after midnight.
from: 2027-01-12 17:00
to: 2027-01-13 01:00
outcomes:
  end-of-day.balance: [{exit: 9}, {exit: 2}]
steps:
  - {at: 2027-01-12 22:00, do: rerun end-of-day.balance}
  - {at: 2027-01-13 00:30, do: approve end-of-day.accept}
only: [fx-rates, end-of-day, statements]
expect:
  - 2027-01-12 17:30 fx-rates succeeded
  - 2027-01-12 18:00 end-of-day.cut-off succeeded
  - 2027-01-12 18:01 end-of-day.interest succeeded
  - 2027-01-12 18:01 end-of-day.revalue succeeded
  - 2027-01-12 18:02 end-of-day.balance failed
  - 2027-01-12 18:03 end-of-day.call-support succeeded
  - 2027-01-12 22:00 end-of-day.balance warning
  - 2027-01-12 22:01 end-of-day.accept succeeded
  - 2027-01-13 00:30 end-of-day.month-end off_day date=2027-01-12
  - 2027-01-13 00:30 end-of-day.close succeeded date=2027-01-12
  - 2027-01-13 00:31 statements succeeded date=2027-01-12
