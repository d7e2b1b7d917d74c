"""The contestants. Each runs the same commands, in processes of its own, on the same disk.

A side's `chain`, `burst` and `ticks` run jobs that stamp a file, and return when the first was due.
"""
