"""Throw-away engines: what a command would do, and how a day is expected to go. Nothing here is stored."""
