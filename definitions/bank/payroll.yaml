# yaml-language-server: $schema=../../schemas/reconciler.schema.json
kind: Job
name: payroll
labels: {team: people}
parameters:
  staff: {description: The group that is paid.}
command: echo "paying the $staff staff"
pools: {ledger: 1}
monitor: {start_by: 09:15}
