"""`python -m benchmarks review`: `diff` against a commit, beside loading both trees."""

import re
import subprocess
from functools import partial
from pathlib import Path

from benchmarks import estates
from benchmarks.scoring import Bench, scratch, timed
from benchmarks.sides import ours

JOBS = 1000
LOADING = "validate both trees"
ABOUT = 1.25
"""A diff takes about the time of loading both trees if it takes at most this many times as long."""
CALENDAR = "kind: Calendar\nname: open\ninclude: {weekdays: mon-fri}\n"
DIFF = ("diff", "--base", "HEAD", "--from", "2027-03-01", "--json")


def _committed(folder: Path) -> None:
    """Daily jobs that share one calendar."""
    estates.daily(folder, JOBS)
    for number in range(JOBS):
        with estates.daily_file(folder, number).open("a") as file:
            file.write("  calendar: open\n")
    (folder / "definitions/open.yaml").write_text(CALENDAR)
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "base"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True, capture_output=True)


def _compare(bench: Bench, title: str, base: Path, changed: Path, slow: bool = False) -> float:
    """How many times longer than loading the diff takes."""

    def load_both() -> None:
        for folder in (base, changed):
            ours.cli(folder, "validate")

    sides = {LOADING: partial(timed, load_both), "diff": partial(timed, partial(ours.cli, changed, *DIFF))}
    took = bench.show(f"{title}, over 30 days, as whole processes", "s", bench.in_turns(sides, slow))
    return took["diff"] / took[LOADING]


def main() -> None:
    bench = Bench(rounds=5, scale=1, airflow=None)
    with scratch() as base, scratch() as one, scratch() as every:
        for folder in (base, one, every):
            _committed(folder)
        path = estates.daily_file(one, JOBS // 2)
        path.write_text(re.sub("at: .*", 'at: "12:00:30"', path.read_text()))
        ratio = _compare(bench, f"one of {JOBS:,} jobs is moved", base, one)
        bench.target("about the time of loading both trees", ratio <= ABOUT)
        (every / "definitions/open.yaml").write_text(f"{CALENDAR}exclude: {{dates: 2027-03-25}}\n")
        _compare(bench, f"a holiday is added for all {JOBS:,} jobs", base, every, slow=True)
    print(f"\n{bench.summary()}")
    if bench.missed:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
