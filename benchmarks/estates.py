"""The definitions that the workloads use, written to `folder/definitions`."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks import stamps

BEGAN = datetime.now(UTC)
FILES_PER_FOLDER = 100
DAILY = """\
kind: Job
name: {name}
description: Loads feed {number} into the warehouse
labels: {{team: team-{team}}}
command: echo loading feed {number}
env:
  MODE: full
timeout: 30m
retry: {{times: 2, delay: 5m}}
when:
  at: "{at:%H:%M}"
"""


def quiet_time(number: int) -> datetime:
    """Daily jobs are spread over half a day, in which no benchmark is still running."""
    return (BEGAN + timedelta(hours=6, minutes=number % 720)).replace(second=0, microsecond=0)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def daily_file(folder: Path, number: int) -> Path:
    return folder / f"definitions/team-{number // FILES_PER_FOLDER}/feed-{number}.yaml"


def daily(folder: Path, count: int) -> list[str]:
    """Jobs that each run once a day, one to a file."""
    names = [f"feed-{number}" for number in range(count)]
    for number, name in enumerate(names):
        text = DAILY.format(name=name, number=number, team=number // FILES_PER_FOLDER, at=quiet_time(number))
        _write(daily_file(folder, number), text)
    return names


def settings(folder: Path, **values: object) -> None:
    _write(folder / "definitions/settings.yaml", json.dumps({"kind": "Settings", **values}))


def _stamping(folder: Path, file: Path, names: list[str], chained: bool) -> list[str]:
    jobs = [{"kind": "Job", "name": name, "command": stamps.command(file)} for name in names]
    for job, earlier in zip(jobs[1:], names if chained else [], strict=False):
        job["after"] = earlier
    _write(folder / "definitions/stamping.yaml", "\n---\n".join(map(json.dumps, jobs)))
    return names


def chain(folder: Path, file: Path, count: int) -> list[str]:
    return _stamping(folder, file, [f"link-{number}" for number in range(count)], chained=True)


def independent(folder: Path, file: Path, count: int) -> list[str]:
    return _stamping(folder, file, [f"job-{number}" for number in range(count)], chained=False)
