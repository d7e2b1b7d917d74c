"""Stopping the scheduler as people and service managers do, and killing what holds its jobs."""

import os
import signal
import subprocess
import sys
from datetime import UTC, datetime

import psutil
import pytest

from tests.crash.rig import MARK, NIGHT, WAIT, whole_night
from tests.serving import until


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP], ids=lambda each: each.name)
def test_a_signal_to_the_whole_process_group_stops_the_scheduler_and_spares_the_job(rig, number):
    """A terminal sends Ctrl-C to the group. This starts a whole interpreter, to see that end cleanly too."""
    rig.write(f"kind: Job\nname: a\ncommand: {MARK}; {WAIT}; echo still here; exit 5")
    with subprocess.Popen(
        [sys.executable, "-m", "reconciler", "serve", "--port", "0"],
        cwd=rig.root,
        env=rig.project.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            assert any(" serving " in line for line in process.stdout)
            rig.set_clock(datetime.now(UTC))
            rig.cli("run", "a")
            until(lambda: rig.started)
            os.killpg(process.pid, number)
            printed = process.stdout.read()
            assert process.wait(30) == 0
        finally:
            process.kill()
    assert "1 running job(s) go on" in printed and "Traceback" not in printed
    rig.release()
    until(lambda: not rig.holders())
    with rig.serve():
        assert [run[2:] for run in rig.settled(1)] == [("failed", 5)]
    assert rig.cli("logs", "a").stdout == "still here\n"
    assert len(rig.started) == 1


def test_a_job_that_runs_through_a_crash_and_a_restart_is_collected(any_rig):
    rig = any_rig
    rig.write(NIGHT)
    with rig.serve() as server:
        rig.begin_night()
        server.kill()
    with rig.serve():
        assert rig.runs() == [("first", "2027-03-01", "running", None)]
        rig.release()
        assert rig.settled(2) == whole_night()
    assert len(rig.started) == 2


def test_a_job_whose_holder_dies_is_lost_until_someone_reruns_it(rig):
    rig.write(NIGHT)
    with rig.serve() as server:
        rig.begin_night()
        [holder] = rig.holders()
        holder.kill()
        until(lambda: not rig.holders())
        assert rig.runs() == [("first", "2027-03-01", "running", None)]
        rig.release()
        server.says("lost      first")
    with rig.serve():
        assert rig.started == ["first 2027-03-01"]
        rig.cli("rerun", "first")
        assert rig.settled(3) == [("first", "2027-03-01", "lost", None), *whole_night()]


def test_when_every_process_dies_at_once_the_run_is_lost_and_the_next_night_runs(rig):
    rig.write(NIGHT)
    with rig.serve() as server:
        rig.begin_night()
        scheduler = psutil.Process(server.process.pid)
        [holder] = rig.holders()
        [job] = holder.children()
        for process in (scheduler, holder, job):
            process.kill()
    rig.release()
    rig.set_clock("2027-03-02 01:00")
    with rig.serve():
        assert rig.settled(3) == [("first", "2027-03-01", "lost", None), *whole_night("2027-03-02")]
    assert rig.started == ["first 2027-03-01", "first 2027-03-02", "second 2027-03-02"]


def test_a_frozen_scheduler_keeps_its_place_and_then_catches_up(rig):
    rig.write(NIGHT)
    rig.release()
    with rig.serve() as server:
        server.process.send_signal(signal.SIGSTOP)
        rig.set_clock("2027-03-01 03:00")
        assert "already running" in rig.cli("serve", "--no-web", code=1).stderr
        server.process.send_signal(signal.SIGCONT)
        assert rig.settled(2) == whole_night()
