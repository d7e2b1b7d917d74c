"""Late, overrun and underrun, and who is told."""


def told(night, until="06 00:00"):
    return [(f"{each.at:%d %H:%M}", each.topic, each.subject) for each in night.until(until).memory.notices]


def job(monitor, extra="when: {at: '1:00'}"):
    return f"{{kind: Job, name: a, command: x, {extra}, monitor: {{{monitor}}}, notify: {{command: n}}}}"


def test_a_job_that_never_started_is_late_on_its_days_only(night):
    night = night(job("start_by: '6:00'", "after: 'event:e', days: {weekdays: [mon, wed]}"))
    assert told(night, "09 00:00") == [("05 06:00", "late", "a"), ("07 06:00", "late", "a")]


def test_a_start_at_its_very_deadline_is_on_time(night):
    assert told(night(job("start_by: '1:00', end_by: '1:01', max: 1m, min: 1m"))) == []


def test_each_alert_is_raised_once(night):
    night = night(job("end_by: '2:00', max: 30m"), a=[{"takes": "5h"}])
    assert told(night) == [("05 01:30", "overrun", "a"), ("05 02:00", "late", "a")]


def test_an_underrun(night):
    assert told(night(job("min: 5m"))) == [("05 01:01", "underrun", "a")]


def test_a_deadline_in_an_outage_is_still_raised(night):
    night = night(job("start_by: '2:00'"))
    night.simulator.live = False
    night.until("05 03:00").simulator.start()
    assert told(night) == [("05 02:00", "late", "a")]


def test_a_cycle_notifies_once_and_a_repeat_for_each_instance(night):
    night = night("""
        {kind: Settings, notify: {on: succeeded, command: n}}
        ---
        {kind: Job, name: cycle, command: x, when: {at: '1:00'}, cycle: {every: 10m, limit: 2}}
        ---
        {kind: Job, name: repeat, command: x, when: {repeat: {every: 10m, begin: '2:00', end: '2:20'}}}
    """)
    assert [subject for _, _, subject in told(night)] == ["cycle", "repeat", "repeat"]


def test_a_job_does_not_react_to_the_event_of_its_own_failure(night):
    text = """
        {kind: Job, name: a, command: x, when: {at: '1:00'}}
        ---
        {kind: Job, name: b, command: x, after: 'event:reconciler-run-failed'}
    """
    assert night(text, a=[{"exit": 1}], b=[{"exit": 1}]).rows("06 00:00") == [
        "05 01:00 a failed",
        "05 01:01 b failed",
    ]
