"""Backing up a running scheduler, and going back to that without doing anything twice."""

import sqlite3
import stat
import subprocess
from contextlib import closing
from functools import partial

import pytest

from tests.cluster import programs
from tests.crash.rig import MARK, NIGHT, WAIT, whole_night
from tests.serving import Server, until


def test_what_ran_after_the_backup_does_not_run_again(rig):
    rig.write(NIGHT + "    ---\n    {kind: Job, name: retired, command: x}")
    with rig.serve():
        rig.cli("hold", "retired")
        rig.begin_night()
        rig.cli("backup", "copy.db")
        assert "stop the scheduler" in rig.cli("restore", "copy.db", code=1).stderr
        rig.release()
        rig.settled(2)
        rig.set_clock("2027-03-02 01:00")
        rig.settled(4)
    assert stat.S_IMODE((rig.root / "copy.db").stat().st_mode) == 0o600
    (rig.state / "store.db").write_text("ruined")
    restored = rig.json("restore", "copy.db")
    assert (restored["starts_not_made"], restored["unfinished"], restored["held_before"]) == (
        1,
        1,
        ["retired"],
    )
    assert (rig.root / restored["replaced"] / "store.db").read_text() == "ruined"
    rig.cli("release", "--all")  # too early, and still nothing is doubled
    with rig.serve():
        rig.set_clock("2027-03-03 01:00")
        forgotten = [("first", "2027-03-01", "lost", None), ("first", "2027-03-02", "held", None)]
        assert rig.settled(4) == forgotten + whole_night("2027-03-03")
    assert [run["id"] for run in rig.history()] == [1, 5, 6, 7]
    assert len(rig.started) == len(set(rig.started)) == 6


def test_a_job_that_still_runs_is_collected_after_a_restore(rig):
    rig.write(NIGHT)
    with rig.serve():
        rig.begin_night()
        rig.cli("backup", "copy.db")
    assert "Every job is on hold" in rig.cli("restore", "copy.db").stdout
    with rig.serve() as server:
        rig.release()
        server.says("warning   first")
        assert rig.started == ["first 2027-03-01"]
        rig.cli("release", "--all")
        assert rig.settled(2) == whole_night()


def test_what_was_waiting_in_the_backup_does_not_start_by_itself(rig):
    rig.write(f"""
        {{kind: Settings, max_running: 1}}
        ---
        {{kind: Job, name: retrying, command: '{MARK}; exit 1', retry: {{times: 1, delay: 1h}}}}
        ---
        {{kind: Job, name: busy, command: '{MARK}; {WAIT}'}}
        ---
        {{kind: Job, name: queued, command: '{MARK}'}}
        ---
        {{kind: Job, name: probe, command: "true"}}
    """)
    with rig.serve():
        for job in ("retrying", "busy", "queued"):
            rig.cli("run", job)
        until(lambda: len(rig.started) == 2)
        rig.cli("backup", "copy.db")
        rig.release()
        rig.set_clock("2027-03-01 02:00")
        rig.settled(3)
    assert rig.json("restore", "copy.db")["unfinished"] == 3
    with rig.serve():
        rig.cli("release", "probe")
        rig.cli("run", "probe", "--wait")
        assert len(rig.started) == 4
        for job in ("retrying", "queued"):
            rig.cli("cancel", job)
        rig.cli("release", "--all")
        assert [run[2] for run in rig.settled(4)] == ["cancelled", "lost", "cancelled", "succeeded"]
    assert len(rig.started) == 4


def test_what_ran_after_a_dump_of_postgresql_does_not_run_again(rig, cluster):
    url, restored = cluster.new_database(), cluster.new_database()
    rig.project.env["RECONCILER_DB"] = url
    remote = f"command: '{MARK}; {WAIT}', agent: far, directory: definitions"
    jobs = "".join(f"    ---\n    {{kind: Job, name: {name}, {remote}}}\n" for name in ("x", "y"))
    rig.write(NIGHT + jobs + "    ---\n    {kind: Agent, name: far, slots: 2}")
    agent = partial(Server, rig.project, "far", verb="agent")
    with rig.serve():
        rig.begin_night()
        rig.cli("run", "x")
        with agent():
            until(lambda: len(rig.started) == 2)
        rig.cli("run", "y")  # so one job runs here, one runs on the agent, and one is in the agent's queue
        subprocess.run([programs() / "pg_dump", "-Fc", "-f", rig.root / "dump", url], check=True)
        assert "stop it first" in rig.cli("restore", code=1).stderr
        rig.release()
        with agent():
            rig.settled(4)
    subprocess.run([programs() / "pg_restore", "-d", restored, rig.root / "dump"], check=True)
    rig.project.env["RECONCILER_DB"] = restored
    rig.cli("restore")
    rig.cli("release", "--all")
    with rig.serve(), agent():
        assert [run[2] for run in rig.settled(3)] == ["lost"] * 3
        rig.cli("run", "x", "--wait")
    assert len(rig.started) == 5 and rig.history()[-1]["id"] > 1_000_000


def test_a_backup_of_a_busy_store_is_one_moment_and_restores_elsewhere(rig):
    links = (f"{{kind: Job, name: j{n}, command: '{MARK}', after: j{(n - 1) % 200}}}" for n in range(200))
    rig.write("\n---\n".join(links))
    (rig.root / "backups").mkdir()
    with rig.serve():
        rig.cli("run", "j0")
        until(lambda: len(rig.started) > 20)
        copy = rig.json("backup", "backups")["file"]
    assert [str(path.relative_to(rig.root)) for path in (rig.root / "backups").iterdir()] == [copy]
    with closing(sqlite3.connect(rig.root / copy)) as store:
        counts = (
            "count(*), max(id), (SELECT json_extract(body, '$.last_run') FROM records WHERE kind = 'Clock')"
        )
        [(count, newest, last_run)] = store.execute(f"SELECT {counts} FROM runs")
    assert count == newest == last_run > 20
    assert rig.json("restore", copy, "--state", "elsewhere")["replaced"] is None
    assert len(rig.json("history", "--limit", 0, "--state", "elsewhere")) == count


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("backup good.db", "--force"),
        ("backup .reconciler/store.db --force", "the store itself"),
        ("backup nowhere/copy.db", "does not exist"),
        ("backup copy.db --state nowhere", "no store"),
        ("backup good.db --force --state damaged", "not a database"),
        ("backup copy.db --db postgresql:///x", "pg_dump"),
        ("restore good.db --db postgresql:///x", "pg_restore"),
        ("restore absent.db", "no file"),
        ("restore damaged/store.db", "not a database"),
        ("restore empty.db", "no tables"),
        ("restore newer.db", "newer version"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(rig, command, cause):
    rig.write(NIGHT)
    rig.cli("apply")
    rig.cli("backup", "good.db")
    rig.write("not a store" * 100, "damaged/store.db")
    rig.write("", "empty.db")
    (rig.root / "newer.db").write_bytes((rig.root / "good.db").read_bytes())
    with closing(sqlite3.connect(rig.root / "newer.db", isolation_level=None)) as store:
        store.execute("UPDATE reconciler_version SET version_num = '9999'")
    before = {path: path.read_bytes() for path in rig.root.rglob("*.db")}
    assert cause in rig.cli(*command.split(), code=1).stderr
    assert {path: path.read_bytes() for path in rig.root.rglob("*.db")} == before
