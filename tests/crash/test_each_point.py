"""kill -9 at every point between "due" and "recorded", one point a night, until none is left."""

import itertools
from collections import Counter
from datetime import date, timedelta

from tests.crash.rig import NIGHT, whole_night
from tests.serving import until


def nights(rig):
    """Each point's number and date, with the clock at that night's start. It ends when nothing died."""
    rig.write(NIGHT)
    rig.cli("apply")
    rig.release()
    for point in itertools.count(1):
        day = str(date(2027, 2, 28) + timedelta(days=point))
        rig.set_clock(f"{day} 01:00")
        yield point, day
        if not (rig.root / "died").exists():
            return
        (rig.root / "died").unlink()


def place_of_death(rig):
    return (rig.root / "died").read_text() if (rig.root / "died").exists() else None


def test_the_scheduler_dies_at_each_point(rig):
    expected, places = [], set()
    for point, day in nights(rig):
        doomed = rig.serve(dies_at=point)
        until(lambda: doomed.process.poll() or "failed    second" in doomed.output)  # noqa: B023
        doomed.kill()
        places.add(place := place_of_death(rig))
        expected += whole_night(day)
        with rig.serve():
            assert rig.settled(len(expected)) == expected, place
        assert rig.started == [f"{job} {day}" for job, day, *_ in expected], place
    assert places >= {"before INSERT INTO runs", "before COMMIT", "before send", "after send", "after unlink"}


def test_the_holder_dies_at_each_point(rig):
    places, fates = set(), Counter()
    for point, day in nights(rig):
        with rig.serve(holder_dies_at=point) as server:
            until(lambda: "lost      " in server.output or "failed    second" in server.output)
        places.add(place := place_of_death(rig))
        first, second = whole_night(day)
        runs = [run for run in rig.runs() if run[1] == day]
        assert runs in (
            [first, second],
            [("first", day, "lost", None)],
            [first, ("second", day, "lost", None)],
        ), place
        for job, _, status, _ in runs:
            fates[status, rig.started.count(f"{job} {day}")] += 1
    assert places >= {"after link", "before write", "before posix_spawn", "after posix_spawn", "before send"}
    assert set(fates) == {("warning", 1), ("failed", 1), ("lost", 0), ("lost", 1)}
    assert len(rig.started) == len(set(rig.started))


def test_the_first_start_dies_while_it_makes_the_store(rig):
    rig.write(NIGHT)
    deaths = 0
    for point in itertools.count(1, 3):
        doomed = rig.serve(dies_at=point)
        until(lambda: doomed.process.poll() or " serving " in doomed.output)  # noqa: B023
        doomed.kill()
        if not place_of_death(rig):
            break
        (rig.root / "died").unlink()
        deaths += 1
    assert deaths > 5, doomed.output
    with rig.serve():
        rig.begin_night()
        rig.release()
        assert rig.settled(2) == whole_night()
    assert len(rig.json("revisions")) == 1
