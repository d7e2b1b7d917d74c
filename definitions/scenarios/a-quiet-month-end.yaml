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
