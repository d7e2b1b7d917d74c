"""APScheduler 3, with its jobs in SQLite: as it ships, or with that file switched to WAL like ours.

It has no dependencies between jobs, so in a chain each job adds the next. Its misfire limit is off, or it
would drop most of a burst. It keeps no history and no logs, and is not asked to.
"""

import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa
from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.background import BackgroundScheduler

from benchmarks import stamps
from benchmarks.estates import quiet_time

scheduler = BackgroundScheduler()


def _make_durable(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("synchronous=FULL", "fullfsync=ON"):
        connection.execute(f"PRAGMA {pragma}")


@contextmanager
def _running(folder: Path) -> Iterator[None]:
    engine = sa.create_engine(f"sqlite:///{folder}/apscheduler.db")
    sa.event.listen(engine, "connect", _make_durable)
    scheduler.configure(
        jobstores={"default": SQLAlchemyJobStore(engine=engine)},
        executors={"default": ThreadPoolExecutor(stamps.AT_A_TIME)},
        job_defaults={"misfire_grace_time": None},
        timezone=UTC,
    )
    scheduler.start()
    yield
    scheduler.pause()


def job(command: str, followers: int = 0) -> None:
    subprocess.call(command, shell=True)
    if followers:
        scheduler.add_job(job, args=(command, followers - 1))


def _run(file: Path, offsets: list[int], followers: int = 0) -> float:
    with _running(file.parent):
        due = stamps.whole_second(1 + len(offsets) / 100)
        for offset in offsets:
            at = datetime.fromtimestamp(due + offset, UTC)
            scheduler.add_job(job, "date", (stamps.command(file), followers), run_date=at)
        if datetime.now(UTC).timestamp() > due:
            raise RuntimeError(
                "the machine is too busy: APScheduler had not taken its jobs when they fell due"
            )
        stamps.await_count(file, len(offsets) + followers)
    return due


def chain(file: Path, count: int) -> float:
    return _run(file, [0], followers=count - 1)


def burst(file: Path, count: int) -> float:
    return _run(file, [0] * count)


def ticks(file: Path, count: int) -> float:
    return _run(file, list(range(count)))


def idle(folder: Path, count: int) -> None:
    """Print a line once the daily jobs are in, and wait until standard input is closed."""
    with _running(folder):
        for number in range(count):
            at = quiet_time(number)
            scheduler.add_job(job, "cron", ("true",), hour=at.hour, minute=at.minute)
        print("ready", flush=True)
        sys.stdin.read()
