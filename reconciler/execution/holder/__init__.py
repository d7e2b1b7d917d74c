"""The holder: a small detached process that is the parent of every job, so that jobs outlive the scheduler.

It runs under `python -I -S` as the top-level package `holder`. So it imports only the standard library, and
its own modules relatively. It imports everything at start, since an upgrade may replace these files under it.
"""
