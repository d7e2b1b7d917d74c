"""Whether a large estate, or a long history, slows what does not touch it."""

import shutil
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import estates, filling, machine, stamps
from benchmarks.scoring import Bench, scratch, timed
from benchmarks.sides import ours

LINKS = 100


class Session(NamedTuple):
    """What one start of `serve` showed."""

    start_up: float
    memory: float
    gap: float
    status: float
    history: float


FIGURES = {
    "start_up": ("start-up", "s"),
    "memory": ("memory", "MiB"),
    "gap": (f"median gap in a chain of {LINKS}", "ms"),
    "status": ("`status`", "s"),
    "history": ("`history JOB`", "s"),
}


def _prepare(folder: Path, count: int) -> list[str]:
    return estates.daily(folder, count) + estates.chain(folder, folder / "stamps", LINKS)


def _session(folder: Path, fresh: bool = False) -> Session:
    file = folder / "stamps"
    file.unlink(missing_ok=True)
    if fresh and (folder / ".reconciler").exists():
        with scratch() as aside:
            shutil.move(folder / ".reconciler", aside)
    with ours.Served(folder) as served:
        served.run(["link-0"], file, LINKS)
        return Session(
            served.start_up,
            machine.memory(served.process.pid),
            stamps.median_gap(stamps.read(file, LINKS)),
            timed(partial(ours.cli, folder, "status")),
            timed(partial(ours.cli, folder, "history", "link-1")),
        )


def _compare(bench: Bench, subject: str, sessions: dict[str, list[Session]], **limits: float) -> None:
    for figure, limit in limits.items():
        title, unit = FIGURES[figure]
        samples = {name: [getattr(each, figure) for each in some] for name, some in sessions.items()}
        small, large = bench.show(f"{subject}: {title}", unit, samples).values()
        bench.target(f"grows at most {limit:g} times", large <= limit * small)


def estate(bench: Bench) -> None:
    """Each start is on an empty store, so it reads, stores and plans every definition."""
    with scratch() as folder:
        sides = {}
        for count in (bench.count(1000), bench.count(10_000)):
            _prepare(folder / str(count), count)
            sides[f"{count:,} daily jobs"] = partial(_session, folder / str(count), fresh=True)
        _compare(bench, "a larger estate", bench.in_turns(sides), start_up=12, memory=12, gap=1.2)


def history(bench: Bench) -> None:
    runs = bench.count(1_000_000)
    with scratch() as folder:
        new, old = folder / "new", folder / "old"
        for each in (new, old):
            names = _prepare(each, bench.count(1000))
            estates.settings(each, keep_history=f"{runs // len(names) + 10}d")
            ours.cli(each, "apply")
        filling.fill(old / ".reconciler", names, runs)
        sessions = bench.in_turns({"new": partial(_session, new), f"{runs:,} runs": partial(_session, old)})
    _compare(bench, "a long history", sessions, gap=1.2, start_up=1.2, status=1.2, history=1.2)
