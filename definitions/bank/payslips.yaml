# yaml-language-server: $schema=../../schemas/reconciler.schema.json
kind: Job
name: payslips
labels: {team: people}
after: payroll
command: echo "payslips sent"
