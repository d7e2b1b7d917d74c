"""Watches on the world outside: files, logs, mail, queues and the journal. `hub` is the way in."""
