"""The answer to `why`: a tree of reasons."""

import datetime as dt
import shlex
from dataclasses import dataclass


@dataclass(frozen=True)
class Reason:
    text: str
    command: str | None = None
    """What an operator can type to free it."""
    because: tuple["Reason", ...] = ()


@dataclass(frozen=True)
class Explanation:
    job: str
    date: dt.date
    reasons: tuple[Reason, ...]


def command(*words: object) -> str:
    return shlex.join(["reconciler", *map(str, words)])
