"""The days that the events of an iCalendar file cover."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from reconciler.errors import ReconcilerError, require
from reconciler.spec.values import compile_pattern
from reconciler.timing.dayset import DaySet, days_from

DATE_KEYS = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")


class IcsFile:
    def __init__(self, text: str) -> None:
        icalendar, recurring = require("icalendar", "ics"), require("recurring_ical_events", "ics")
        try:
            # As bytes, since the library takes one line of text for the path of a file to read.
            calendar = icalendar.Calendar.from_ical(text.encode())
            if calendar.name != "VCALENDAR":
                raise ValueError("it does not begin with BEGIN:VCALENDAR")
            self._events = calendar.walk("VEVENT")
            for event in self._events:
                _check(event)
            self._query = recurring.of(calendar)
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
            raise ReconcilerError(f"not a readable iCalendar file: {str(error)[:200]}") from None

    def days(self, match: str | None, zone: str) -> DaySet:
        """Times in UTC are read in `zone`; all others count on the days on which they are written."""

        def of_year(year: int) -> Iterator[date]:
            first, last = date(year, 1, 1), date(year, 12, 31)
            for event in self._query.between(first - timedelta(days=2), last + timedelta(days=3)):
                if _counts(event, match):
                    begin, end = _extent(event, zone)
                    yield from days_from(max(first, begin), min(last, end))

        return DaySet(of_year)

    def last_day(self, match: str | None, zone: str) -> date | None:
        """The last day of its last event: `date.max` if one recurs without end, None if there is none."""
        events = [event for event in self._events if _counts(event, match)]
        if any("UNTIL" not in rule and "COUNT" not in rule for event in events for rule in event.rrules):
            return date.max
        found = self._query.between(date(1900, 1, 1), date(2200, 1, 1))
        return max((_extent(event, zone)[1] for event in found if _counts(event, match)), default=None)


@lru_cache(maxsize=32)
def read_ics(text: str) -> IcsFile:
    return IcsFile(text)


def _check(event: Any) -> None:
    """The library passes over what it cannot read in an event, which would lose a day without a word."""
    name = f"event '{event.get('SUMMARY', event.get('UID', ''))}'"
    for key, message in event.errors:
        if key is None or key in DATE_KEYS:
            raise ValueError(f"{name}: {message}")
    if "DTSTART" not in event:
        raise ValueError(f"{name} has no DTSTART")
    for rule in event.rrules:
        if min(rule.get("INTERVAL", [1])) < 1:
            raise ValueError(f"{name} has an INTERVAL below 1")
        times = len(rule.get("BYMINUTE", [0])) * len(rule.get("BYSECOND", [0]))
        if times > 1 or {"SECONDLY", "MINUTELY"} & set(rule.get("FREQ", ())):
            raise ValueError(f"{name} recurs more often than hourly, which is the limit")


def _counts(event: Any, match: str | None) -> bool:
    if str(event.get("STATUS", "")).upper() == "CANCELLED":
        return False
    return match is None or bool(compile_pattern(match).search(str(event.get("SUMMARY", ""))))


def _extent(event: Any, zone: str) -> tuple[date, date]:
    """Its first and last day. An event's end is not a part of it."""
    begin, end = (_wall_clock(event[key].dt, zone) for key in ("DTSTART", "DTEND"))
    return begin.date(), max(begin, end - timedelta(seconds=1)).date()


def _wall_clock(value: date, zone: str) -> datetime:
    if not isinstance(value, datetime):
        return datetime(value.year, value.month, value.day)
    return (value.astimezone(ZoneInfo(zone)) if value.tzname() == "UTC" else value).replace(tzinfo=None)
