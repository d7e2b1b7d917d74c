"""The wall clock jumps under a running scheduler."""

from tests.crash.rig import MARK, NIGHT, WAIT, whole_night
from tests.serving import until


def test_after_a_jump_forward_each_schedule_catches_up_as_it_says(rig):
    job = (
        "{{kind: Job, name: {0}, command: '{1}', when: {{at: '1:00'}}, catch_up: {0}, catch_up_within: 30d}}"
    )
    rig.write("\n---\n".join(job.format(choice, MARK) for choice in ("none", "latest", "all")))
    days = [f"2027-03-{day:02}" for day in range(1, 11)]  # past the end of the plan
    with rig.serve():
        rig.set_clock("2027-03-10 12:00")
        runs = rig.settled(30)
    ran = [("all", day) for day in days] + [("latest", days[-1])]
    assert sorted(runs) == sorted(
        (job, day, *(("succeeded", 0) if (job, day) in ran else ("missed", None)))
        for job in ("none", "latest", "all")
        for day in days
    )
    assert [line for line in rig.started if line.startswith("all")] == [f"all {day}" for day in days]
    assert len(rig.started) == len(ran)


def test_a_start_that_the_clock_passes_twice_runs_once(any_rig):
    rig = any_rig
    rig.write(NIGHT)
    rig.release()
    with rig.serve() as server:
        rig.begin_night()
        rig.settled(2)
        rig.set_clock("2027-02-28 23:00")
        rig.cli("emit", "anything")
        server.says("the clock went back")
        server.kill()
    with rig.serve():
        rig.set_clock("2027-03-01 01:00")
        rig.cli("emit", "anything")
        rig.set_clock("2027-03-02 01:00")
        assert rig.settled(4) == whole_night() + whole_night("2027-03-02")
    assert len(rig.started) == 4


def test_a_start_that_was_missed_only_because_the_clock_ran_ahead_comes_again(rig):
    rig.write(f"{{kind: Job, name: a, command: '{MARK}', when: {{at: '1:00'}}, catch_up: none}}")
    with rig.serve() as server:
        rig.set_clock("2027-03-03 12:00")
        server.says("missed    a", times=3)
        rig.set_clock("2027-03-01 00:30")
        server.says("the clock went back")
        rig.begin_night()
        server.says("succeeded a")
    assert rig.started == ["a 2027-03-01"]


def test_a_running_job_and_its_timeout_take_no_notice(rig):
    rig.write(f"kind: Job\nname: a\ncommand: {MARK}; {WAIT}\ntimeout: 1h")
    with rig.serve() as server:
        rig.cli("run", "a")
        until(lambda: rig.started)
        rig.set_clock("2027-03-02 12:00")
        server.says("the period 2027-03-02 begins")
        rig.set_clock("2027-02-27 12:00")
        server.says("the clock went back")
        rig.release()
        assert rig.settled(1) == [("a", "2027-03-01", "succeeded", 0)]
    rig.cli("history")
