# yaml-language-server: $schema=../../schemas/reconciler.schema.json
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
