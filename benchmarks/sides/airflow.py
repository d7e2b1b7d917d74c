"""Airflow 3 in a virtual environment of its own: LocalExecutor on PostgreSQL, and otherwise its defaults.

It runs the three services that a job needs: scheduler, DAG processor and API server.
"""

import os
import socket
import subprocess
import time
import venv as virtualenv
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import psycopg

from benchmarks import estates, machine, stamps
from benchmarks.scoring import scratch, timed, wait_for
from tests.cluster import Cluster

PACKAGES = ("apache-airflow>=3.3,<3.4", "apache-airflow-providers-postgres", "psycopg2-binary", "asyncpg")
LEAD = 90
"""It looks for new files every five minutes, so they are written first, and due once it has surely started."""
TICK = 10
"""The seconds between scheduled starts. At one, it would still be busy with the last."""
IMPORTS = """\
from datetime import UTC, datetime, timedelta
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, chain
"""
ONCE = """
with DAG("go-{due}", schedule="@once", start_date=datetime.fromtimestamp({due}, UTC), catchup=True):
    tasks = [BashOperator(task_id=f"job-{{n}}", bash_command={command!r}) for n in range({count})]
"""
DAILY = """
with DAG("feed-{number}", description="Loads a feed", schedule="{at:%M %H} * * *", start_date={start}):
    BashOperator(task_id="load", bash_command="echo loading", retries=2, retry_delay=timedelta(minutes=5))
"""
VALIDATE = """
import sys
from airflow.dag_processing.dagbag import DagBag
assert len(DagBag(sys.argv[1]).dags) == int(sys.argv[2])
"""


class Installation(NamedTuple):
    database: str
    environment: dict[str, str]


def install(venv: Path) -> str:
    """Give its version."""
    if not (venv / "bin/airflow").exists():
        virtualenv.create(venv, with_pip=True)
        subprocess.run([venv / "bin/pip", "install", "--quiet", *PACKAGES], check=True)
    code = "from importlib.metadata import version; print(version('apache-airflow-core'))"
    return subprocess.check_output([venv / "bin/python", "-c", code], text=True).strip()


def _environment(venv: Path, folder: Path) -> dict[str, str]:
    return {
        **os.environ,
        "PATH": f"{venv}/bin:{os.environ['PATH']}",
        "AIRFLOW_HOME": str(folder),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
    }


@contextmanager
def _installed(venv: Path, folder: Path) -> Iterator[Installation]:
    with socket.create_server(("127.0.0.1", 0)) as api:
        port = api.getsockname()[1]
    with Cluster(durable=True) as cluster:
        database = cluster.new_database()
        environment = _environment(venv, folder) | {
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": database,
            "AIRFLOW__CORE__EXECUTOR": "LocalExecutor",
            "AIRFLOW__CORE__PARALLELISM": str(stamps.AT_A_TIME),
            "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "false",
            "AIRFLOW__API__HOST": "127.0.0.1",
            "AIRFLOW__API__PORT": str(port),
            "AIRFLOW__API__BASE_URL": f"http://127.0.0.1:{port}",
        }
        subprocess.run(["airflow", "db", "migrate"], env=environment, check=True, capture_output=True)
        yield Installation(database, environment)


@contextmanager
def _serving(installation: Installation, dags: int) -> Iterator[list[int]]:
    """Gives the services' pids, once they know that many DAGs."""
    with ExitStack() as stack:
        pids = []
        for service in (["api-server"], ["dag-processor"], ["scheduler", "--skip-serve-logs"]):
            process = subprocess.Popen(
                ["airflow", *service],
                env=installation.environment,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            stack.callback(_end, process)
            pids.append(process.pid)
        wait_for(lambda: _count(installation, "dag") == dags, "Airflow to read its DAGs", pause=1)
        yield pids


def _count(installation: Installation, rows: str) -> int:
    with psycopg.connect(installation.database) as connection:
        return int(connection.execute(f"SELECT count(*) FROM {rows}").fetchall()[0][0])


def _end(process: "subprocess.Popen[bytes]") -> None:
    for member in machine.family([process.pid]):
        with suppress(psutil.Error):
            member.kill()
    process.wait()


def _write(folder: Path, name: str, text: str) -> Path:
    (folder / "dags").mkdir(exist_ok=True)
    path = folder / f"dags/{name}.py"
    path.write_text(IMPORTS + text)
    return path


def _run(venv: Path, file: Path, count: int, ticks: int = 1, then: str = "") -> float:
    with _installed(venv, file.parent) as installation:
        due, command = stamps.whole_second(LEAD), stamps.command(file)
        dags = (
            ONCE.format(due=due + tick * TICK, command=command, count=count) + then for tick in range(ticks)
        )
        _write(file.parent, "go", "".join(dags))
        # A worker's first job is its slowest, so each has one beforehand.
        _write(file.parent, "warm", ONCE.format(due=due - LEAD, command="true", count=stamps.AT_A_TIME))
        with _serving(installation, ticks + 1):
            wait_for(lambda: _count(installation, "dag_run WHERE state = 'success'"), "a first run", pause=1)
            if time.time() > due:
                raise RuntimeError("the machine is too busy: Airflow had not started when its jobs fell due")
            stamps.await_count(file, count * ticks)
    return due


def chain(venv: Path, file: Path, count: int) -> float:
    return _run(venv, file, count, then="    chain(*tasks)\n")


def burst(venv: Path, file: Path, count: int) -> float:
    return _run(venv, file, count)


def ticks(venv: Path, file: Path, count: int) -> float:
    return _run(venv, file, 1, ticks=count)


def _daily(folder: Path, count: int) -> list[Path]:
    start = f"datetime.fromtimestamp({int(estates.BEGAN.timestamp())}, UTC)"
    return [
        _write(
            folder, f"feed_{number}", DAILY.format(number=number, at=estates.quiet_time(number), start=start)
        )
        for number in range(count)
    ]


def validate(venv: Path, count: int) -> float:
    """Loading a DagBag is its quickest check: it needs no database."""
    with scratch() as folder:
        _daily(folder, count)
        command = [f"{venv}/bin/python", "-c", VALIDATE, f"{folder}/dags", str(count)]

        def check() -> None:
            subprocess.run(command, env=_environment(venv, folder), check=True, capture_output=True)

        check()  # the first start writes its configuration
        return timed(check)


def edit(venv: Path, count: int) -> float:
    with scratch() as folder, _installed(venv, folder) as installation:
        path = _daily(folder, count)[count // 2]
        with _serving(installation, count):
            path.write_text(path.read_text().replace("Loads a feed", "edited"))
            edited = "dag WHERE description = 'edited'"
            return timed(lambda: wait_for(lambda: _count(installation, edited), "the edit", pause=0.5))


def idle(venv: Path, count: int, seconds: float) -> machine.Cost:
    """PostgreSQL is not counted."""
    with scratch() as folder, _installed(venv, folder) as installation:
        _daily(folder, count)
        with _serving(installation, count) as pids:
            return machine.cost(seconds, *pids)
