"""How fast jobs start: one after another, all at once, and on the second."""

import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import stamps
from benchmarks.scoring import AIRFLOW, APSCHEDULER, FLOOR, OURS, Bench, scratch
from benchmarks.sides import airflow, apart, ours

Figure = Callable[[float, list[float]], float]
"""From when the first job was due, and when each ran."""


def _race(bench: Bench, workload: str, count: int, airflows: int, figure: Figure) -> dict[str, list[float]]:
    def measure(side: Callable[[Path, int], float], count: int = count) -> float:
        with scratch() as folder:
            due = side(folder / "stamps", count)
            return figure(due, stamps.read(folder / "stamps", count))

    sides = {
        FLOOR: partial(measure, partial(apart.call, "floor", workload)),
        APSCHEDULER: partial(measure, partial(apart.call, "aps", workload)),
        OURS: partial(measure, getattr(ours, workload)),
    }
    if bench.airflow:
        fewer = min(count, airflows)
        sides[f"{AIRFLOW}, {fewer} jobs"] = partial(
            measure, partial(getattr(airflow, workload), bench.airflow), fewer
        )
    return bench.in_turns(sides)


def chain(bench: Bench) -> None:
    count = bench.count(100)
    samples = _race(bench, "chain", count, 20, lambda _, times: stamps.median_gap(times))
    gap = bench.show(f"chain of {count}: median gap", "ms", samples)
    bench.target("at most 1.5 times the floor", gap[OURS] <= 1.5 * gap[FLOOR])
    bench.target("below APScheduler", gap[OURS] < gap[APSCHEDULER])


def burst(bench: Bench) -> None:
    count = bench.count(1000)
    samples = _race(bench, "burst", count, 100, lambda due, times: len(times) / (times[-1] - due))
    title = f"{count:,} due at once, {stamps.AT_A_TIME} at a time: from due to the last job"
    rate = bench.show(title, "/s", samples)
    bench.target("at least 0.8 of the floor", rate[OURS] >= 0.8 * rate[FLOOR])
    bench.target("above APScheduler", rate[OURS] > rate[APSCHEDULER])


def lateness(bench: Bench) -> None:
    def median_lateness(due: float, times: list[float]) -> float:
        return 1000 * statistics.median(at - (due + tick) for tick, at in enumerate(times))

    count = bench.count(10)
    samples = _race(bench, "ticks", count, count, median_lateness)
    late = bench.show(f"{count} scheduled starts, a second apart: median lateness", "ms", samples)
    bench.target("no worse than APScheduler", late[OURS] <= late[APSCHEDULER])
