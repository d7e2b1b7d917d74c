# yaml-language-server: $schema=../../schemas/reconciler.schema.json
kind: Scenario
name: a-quiet-month-end
from: 2027-01-29 17:00
to: 2027-01-29 21:00
only: [fx-rates, end-of-day, statements]
expect:
  - 2027-01-29 17:30 fx-rates succeeded
  - 2027-01-29 18:00 end-of-day.cut-off succeeded
  - 2027-01-29 18:01 end-of-day.interest succeeded
  - 2027-01-29 18:01 end-of-day.revalue succeeded
  - 2027-01-29 18:02 end-of-day.balance succeeded
  - 2027-01-29 18:03 end-of-day.month-end succeeded
  - 2027-01-29 18:04 end-of-day.close succeeded
  - 2027-01-29 20:00 statements succeeded
---
kind: Scenario
name: the-rates-do-not-come
description: Every attempt fails. Treasury loads the rates by hand, and the night goes on.
from: 2027-01-12 17:00
to: 2027-01-12 21:00
outcomes:
  fx-rates: {exit: 1}
steps:
  - {at: 2027-01-12 19:00, do: mark fx-rates succeeded --reason "loaded by hand"}
only: [fx-rates, end-of-day.revalue, end-of-day.close, statements]
expect:
  - 2027-01-12 17:30 fx-rates succeeded
  - 2027-01-12 19:00 end-of-day.revalue succeeded
  - 2027-01-12 19:02 end-of-day.close succeeded
  - 2027-01-12 20:00 statements succeeded
---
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
---
kind: Scenario
name: an-outage-on-payday
description: The 25th is a Sunday, so staff are paid on Friday, late but once.
from: 2027-04-23 08:00
to: 2027-04-23 12:00
steps:
  - {at: 2027-04-23 08:50, do: stop}
  - {at: 2027-04-23 10:20, do: start}
only: [payroll, payslips]
expect:
  - 2027-04-23 10:20 payroll succeeded
  - 2027-04-23 10:21 payslips succeeded
