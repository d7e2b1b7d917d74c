"""The floor: a bare loop that runs each command between two synced commits, and does nothing else."""

import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import stamps


class Loop:
    def __init__(self, file: Path) -> None:
        self.command = stamps.command(file)
        # Threads take turns on one connection: with one each, SQLite would sleep whenever they met.
        self.turn = threading.Lock()
        self.store = sqlite3.connect(
            file.with_name("floor.db"), isolation_level=None, check_same_thread=False
        )
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "fullfsync=ON"):
            self.store.execute(f"PRAGMA {pragma}")
        self.store.execute("CREATE TABLE runs (id INTEGER PRIMARY KEY, code INTEGER)")

    def run(self, number: int) -> None:
        with self.turn:
            self.store.execute("INSERT INTO runs (id) VALUES (?)", (number,))
        code = subprocess.call(self.command, shell=True)
        with self.turn:
            self.store.execute("UPDATE runs SET code = ? WHERE id = ?", (code, number))


def chain(file: Path, count: int) -> float:
    loop, due = Loop(file), time.time()
    for number in range(count):
        loop.run(number)
    return due


def burst(file: Path, count: int) -> float:
    loop, due = Loop(file), time.time()
    with ThreadPoolExecutor(stamps.AT_A_TIME) as pool:
        list(pool.map(loop.run, range(count)))
    return due


def ticks(file: Path, count: int) -> float:
    loop, due = Loop(file), stamps.whole_second(0.1)
    for number in range(count):
        time.sleep(max(0, due + number - time.time()))
        loop.run(number)
    return due
