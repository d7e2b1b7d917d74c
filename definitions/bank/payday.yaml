# yaml-language-server: $schema=../../schemas/reconciler.schema.json
kind: Schedule
name: payday
description: The 25th, or the bank day before it.
run: payroll
when:
  days: {monthdays: 25}
  working_days: bank-days
  on_non_working: before
  at: 09:00
variables: {staff: monthly}
catch_up: all
