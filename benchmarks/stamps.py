"""The job that every side runs. It writes down the time itself, so no scheduler is asked how it did."""

import shlex
import statistics
import time
from itertools import pairwise
from pathlib import Path

from benchmarks.scoring import wait_for

AT_A_TIME = 8


def command(file: Path) -> str:
    return f"date +%s.%N >> {shlex.quote(str(file))}"


def await_count(file: Path, count: int) -> None:
    wait_for(lambda: file.exists() and file.read_bytes().count(b"\n") >= count, f"{count} jobs to run")


def read(file: Path, count: int) -> list[float]:
    times = sorted(map(float, file.read_text().split()))
    if len(times) != count:
        raise RuntimeError(f"{len(times)} jobs ran where {count} were due")
    return times


def whole_second(lead: float) -> int:
    return int(time.time() + lead) + 1


def median_gap(times: list[float]) -> float:
    """In milliseconds."""
    return 1000 * statistics.median(later - earlier for earlier, later in pairwise(times))
