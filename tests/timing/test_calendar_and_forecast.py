import csv
import io
import json
from datetime import UTC, datetime

import icalendar
import pytest

from reconciler.errors import ReconcilerError
from reconciler.timing.forecast import forecast

NOTE = '=1+1, "é;"\nEND:VEVENT ' + "月末" * 40
DEFINITIONS = f"""
kind: Settings
timezone: Europe/Berlin
---
kind: Calendar
name: open
include: {{weekdays: mon-fri}}
exclude: {{holidays: DE}}
---
kind: Job
name: -close
command: "true"
parameters: {{note: {{default: none}}, limit: {{type: number}}}}
---
kind: Schedule
name: books
run: -close
when: {{calendar: open, days: {{nth: -1}}, at: 25:00}}
variables: {{limit: 5}}
orders:
  eu: {{note: {json.dumps(NOTE)}}}
  us: {{limit: 7}}
---
kind: Job
name: unfinished
command: "true"
draft: true
when: {{at: 9:00}}
"""
SPAN = ("--from", "2026-01-31", "--to", "2026-02-01")


def test_calendar_prints_a_grid_or_dates(project):
    project.write(DEFINITIONS)
    span = ("--from", "2026-01-01", "--to", "2026-01-06")
    assert project.json("calendar", "open", *span) == ["2026-01-02", "2026-01-05", "2026-01-06"]
    lines = project.cli("calendar", "open", *span).stdout.splitlines()
    assert lines[:4] == ["    January 2026", "Mo Tu We Th Fr Sa Su", "          .  2  .  .", " 5  6"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("calendar", "opne"), "did you mean 'open'"),
        (("calendar", "open", "--from", "2026-02-01", "--to", "2026-01-01"), "is before --from"),
        (("forecast", "--from", "2026-02-01", "--to", "2026-01-01"), "is before --from"),
        (("calendar", "open", "--to", "9999-12-31"), "outside the years"),
    ],
)
def test_a_bad_question_is_refused(project, args, message):
    project.write(DEFINITIONS)
    assert message in project.cli(*args, code=1).stderr


def test_forecast_gives_each_order_with_typed_variables(project):
    project.write(DEFINITIONS)
    shared = {"time": "2026-01-31T00:00:00Z", "date": "2026-01-30", "schedule": "books", "target": "-close"}
    assert project.json("forecast", *SPAN) == [
        {**shared, "order": "eu", "variables": {"note": NOTE, "limit": 5}},
        {**shared, "order": "us", "variables": {"note": "none", "limit": 7}},
    ]
    header, _, row = project.cli("forecast", *SPAN).stdout.splitlines()
    assert header.startswith("TIME (Europe/Berlin)")
    assert row.startswith("2026-01-31 01:00")


def test_text_stays_text_in_a_spreadsheet(project):
    project.write(DEFINITIONS)
    first, _ = csv.DictReader(io.StringIO(project.cli("forecast", *SPAN, "--format", "csv").stdout))
    assert (first["target"], first["local_time"]) == ("'-close", "2026-01-31 01:00")
    assert json.loads(first["variables"])["note"] == NOTE


def test_text_stays_text_in_a_calendar_file(project):
    project.write(DEFINITIONS)
    text = project.cli("forecast", *SPAN, "--format", "ics").stdout
    first, second = icalendar.Calendar.from_ical(text).walk("VEVENT")
    assert (first.start, first["SUMMARY"]) == (datetime(2026, 1, 31, tzinfo=UTC), "-close (eu)")
    assert f"note={NOTE}" in first["DESCRIPTION"]
    assert first["UID"] != second["UID"]
    assert max(len(line.encode()) for line in text.splitlines()) <= 75


def test_a_repeat_gives_its_instances_within_the_span_up_to_a_limit(catalog):
    loaded = catalog(
        "{kind: Job, name: j, command: x, when: {repeat: {every: 1h, begin: '22:00', end: '3:00'}}}"
    )
    span = datetime(2026, 1, 5, 23, tzinfo=UTC), datetime(2026, 1, 6, 2, tzinfo=UTC)
    assert [(row.time.hour, row.date.day) for row in forecast(loaded, *span)] == [(23, 5), (0, 5), (1, 5)]
    with pytest.raises(ReconcilerError, match="limit of 2"):
        forecast(loaded, *span, most=2)
