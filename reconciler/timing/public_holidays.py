"""Days from the holidays package, and how far its tables reach."""

import warnings
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

from reconciler.spec.calendars import Holidays
from reconciler.timing.dayset import DaySet

if TYPE_CHECKING:
    from holidays import HolidayBase


def _table(source: Holidays, year: int | None = None) -> "HolidayBase":
    import holidays

    if source.market:
        return holidays.financial_holidays(source.market, years=year)
    return holidays.country_holidays(str(source.country), subdiv=source.subdivision, years=year)


def _year(source: Holidays, year: int) -> tuple[list[date], bool]:
    """The holidays of a year, and whether the package vouches for them: it warns where some are missing."""
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        days = list(_table(source, year))
    return days, bool(days) and not any(each.category is UserWarning for each in raised)


@cache
def holiday_days(source: Holidays) -> DaySet:
    return DaySet(lambda year: _year(source, year)[0])


def holidays_end(source: Holidays, first: int, last: int) -> date | None:
    """The last day with data, if the data does not cover the years `first` to `last`."""
    for year in range(first, last + 1):
        if not _year(source, year)[1]:
            return date(min(year - 1, _table(source).end_year), 12, 31)
    return None
