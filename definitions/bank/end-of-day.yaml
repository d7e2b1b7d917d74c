# yaml-language-server: $schema=../../schemas/reconciler.schema.json
kind: Stream
name: end-of-day
description: Closes the books of a bank day.
labels: {team: ledger}
when: {calendar: bank-days, at: 18:00}
monitor: {end_by: 23:00}
jobs:
  cut-off:
    command: echo "no more postings for $RECONCILER_DATE"
  interest:
    after: cut-off
    command: echo "interest accrued"
    pools: {ledger: 1}
  revalue:
    after: cut-off and job:fx-rates
    command: echo "positions revalued at $RECONCILER_EVENT_EURGBP"
    pools: {ledger: 1}
  balance:
    description: Exit codes 1 to 4 mean small differences, which someone must accept.
    after: interest and revalue
    command: echo "the ledger balances"
    pools: {ledger: 2}
    warning_codes: 1-4
    out:
      - {if: "rc:0", create: balanced}
      - {if: "rc:1-4", create: differences}
  accept:
    after: differences
    wait_for: {approval: "Are the differences acceptable?"}
  month-end:
    after: balanced or accept
    days: {calendar: bank-days, nth: -1}
    command: echo "month closed"
  close:
    after: month-end
    command: echo "$RECONCILER_DATE is closed"
  call-support:
    after: interest:failed or revalue:failed or balance:failed
    command: echo "someone should look at the end of day"
