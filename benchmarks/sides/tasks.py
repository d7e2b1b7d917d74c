"""Bare Procrastinate: a task runs the command and, in a chain, defers the next. Run as a module, it is a worker."""

import asyncio
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from procrastinate import App, PsycopgConnector, SyncPsycopgConnector
from procrastinate.tasks import Task

from benchmarks import stamps
from benchmarks.scoring import wait_for
from benchmarks.sides.apart import ROOT
from tests.cluster import Cluster

LISTENING = (
    "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'LISTEN%' AND datname = current_database()"
)


def declare(app: App) -> Task:
    @app.task(name="stamp")
    async def stamp(command: str, followers: int) -> None:
        await asyncio.to_thread(subprocess.call, command, shell=True)
        if followers:
            await stamp.defer_async(command=command, followers=followers - 1)

    return stamp


def run(cluster: Cluster, workers: int, chained: bool, file: Path, count: int) -> float:
    """Gives the moment at which the jobs were due."""
    url = cluster.new_database()
    app = App(connector=SyncPsycopgConnector(conninfo=url))
    task = declare(app)
    with app.open(), ExitStack() as stack:
        app.schema_manager.apply_schema()
        for _ in range(workers):
            command = [sys.executable, "-m", __name__, url, str(stamps.AT_A_TIME // workers)]
            stack.callback(stack.enter_context(subprocess.Popen(command, cwd=ROOT)).terminate)
        wait_for(lambda: cluster.sql(LISTENING, url) == [(workers,)], "the workers to listen")
        job = {"command": stamps.command(file), "followers": count - 1 if chained else 0}
        due = time.time()
        task.batch_defer(*[job] * (1 if chained else count))
        stamps.await_count(file, count)
    return due


def work(url: str, slots: str) -> None:
    app = App(connector=PsycopgConnector(conninfo=url))
    declare(app)
    app.run_worker(concurrency=int(slots))


if __name__ == "__main__":
    from benchmarks.sides import tasks  # Procrastinate warns of an App that is made in __main__

    tasks.work(*sys.argv[1:])
