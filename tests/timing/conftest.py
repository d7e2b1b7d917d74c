import textwrap
from datetime import date
from pathlib import Path

import pytest

from reconciler.loading.loader import Loader
from reconciler.timing.timetable import Timetable


def _catalog(text, **files):
    tree = {"all.yaml": textwrap.dedent(text), **{f"{name}.ics": body for name, body in files.items()}}
    return Loader(Path()).load_files({name: body.encode() for name, body in tree.items()}).checked()


@pytest.fixture
def catalog():
    """Load YAML text; each keyword is an iCalendar file of that name."""
    return _catalog


@pytest.fixture
def days():
    """The days of a calendar with these keys, as MM-DD, or in full where the span covers several years."""

    def find(keys, first="2026-01-01", last="2026-12-31", others="", **files):
        loaded = _catalog(f"{{kind: Calendar, name: c, {keys}}}\n---\n{others}", **files)
        found = Timetable(loaded).days("c", date.fromisoformat(first), date.fromisoformat(last))
        return " ".join(str(day)[5 if first[:4] == last[:4] else 0 :] for day in found)

    return find


@pytest.fixture
def ics():
    """An iCalendar file with one event for each string, whose lines are separated by '|'."""

    def build(*events):
        parts = [f"BEGIN:VEVENT|UID:{n}|{event}|END:VEVENT" for n, event in enumerate(events)]
        return "|".join(["BEGIN:VCALENDAR|VERSION:2.0", *parts, "END:VCALENDAR|"]).replace("|", "\r\n")

    return build
