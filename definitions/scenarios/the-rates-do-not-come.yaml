# yaml-language-server: $schema=../../schemas/reconciler.schema.json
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
