# yaml-language-server: $schema=../../schemas/reconciler.schema.json
kind: Calendar
name: bank-days
description: The days on which the bank is open.
include: {weekdays: mon-fri}
exclude:
  - holidays: {country: GB, subdivision: ENG}
