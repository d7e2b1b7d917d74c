"""A throwaway PostgreSQL server with its default, durable settings."""

import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg

from benchmarks.scoring import scratch


@contextmanager
def cluster() -> Iterator[str]:
    """Gives its URL. `initdb` and `pg_ctl` must be on PATH."""
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with scratch() as folder:

        def run(*command: str) -> None:
            subprocess.run(
                [*command, "-D", "data"], cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL
            )

        if user:
            shutil.chown(folder, user)
        run("initdb", "--username=bench", "--auth=trust", "--encoding=UTF8", "--no-sync")
        run("pg_ctl", "start", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k ''")
        try:
            yield f"postgresql://bench@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def query(url: str, text: str) -> object:
    """The first value of its first row."""
    with psycopg.connect(url) as connection:
        return connection.execute(text).fetchall()[0][0]
