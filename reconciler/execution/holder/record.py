"""A launch's record in the spool: the claim that it starts only once, its process, and its result.

A record is lines of JSON that are only appended, and a later version must be able to read them. Whoever locks
an empty record and writes to it has claimed the launch. The lock is held until the result is written, so a
record that is unlocked and has no result has lost its holder.
"""

import fcntl
import json
import os
import sys
import time
from typing import NamedTuple

RECORD, STOP_MARK, OUTPUT = ".run", ".stop", ".out"


class Claim(NamedTuple):
    job: str
    boot: str
    output: str
    """The path in the job's RECONCILER_OUTPUT."""
    deadline: float | None
    """On the monotonic clock, which all processes of one boot share."""
    grace: float


class Process(NamedTuple):
    pid: int
    seen: float
    """A moment of `process_clock` at which the pid was the job's. One that began later is a stranger."""


class Result(NamedTuple):
    at: float
    code: int | None = None
    timed_out: bool = False
    error: str | None = None
    output: dict[str, str] | None = None
    log_error: str | None = None
    """Why the log is incomplete."""


def process_clock() -> float:
    """The clock by which the system dates the start of a process."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.time()


def take(path: str) -> int | None:
    """Open and lock a record, unless someone else has it or has had it."""
    fd = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.fstat(fd).st_size == 0:
            return fd
    except BlockingIOError:
        pass
    except OSError:
        os.close(fd)
        raise
    os.close(fd)
    return None


def append(fd: int, entry: Claim | Process | Result) -> None:
    # The leading newline closes off whatever a full disk left of an earlier attempt.
    data = f"\n{json.dumps([type(entry).__name__, *entry])}".encode()
    while data:
        data = data[os.write(fd, data) :]
