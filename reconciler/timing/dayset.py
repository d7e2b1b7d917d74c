"""An endless set of days, worked out a year at a time."""

from collections.abc import Callable, Iterable, Iterator
from datetime import MAXYEAR, MINYEAR, date
from functools import lru_cache


class DaySet:
    def __init__(self, of_year: Callable[[int], Iterable[date]]) -> None:
        """`of_year` gives the days of one year; any that it gives outside that year are dropped."""

        @lru_cache(maxsize=32)
        def year(number: int) -> frozenset[date]:
            return frozenset(day for day in of_year(number) if day.year == number)

        self.year = year

    def __contains__(self, day: date) -> bool:
        return day in self.year(day.year)

    def between(self, first: date, last: date) -> Iterator[date]:
        """Its days in order, both ends included."""
        for year in range(first.year, last.year + 1):
            yield from sorted(day for day in self.year(year) if first <= day <= last)

    def around(self, year: int, reach: int) -> list[date]:
        """Its days in order, from `reach` years before `year` to as many after."""
        first, last = max(MINYEAR, year - reach), min(MAXYEAR, year + reach)
        return list(self.between(date(first, 1, 1), date(last, 12, 31)))

    def where(self, test: Callable[[date], bool]) -> "DaySet":
        return DaySet(lambda year: filter(test, self.year(year)))


def days_from(first: date, last: date) -> Iterator[date]:
    return map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))


def union(sets: list[DaySet]) -> DaySet:
    if len(sets) == 1:
        return sets[0]
    return DaySet(lambda year: (day for each in sets for day in each.year(year)))


EVERY_DAY = DaySet(lambda year: days_from(date(year, 1, 1), date(year, 12, 31)))
WEEKDAYS = EVERY_DAY.where(lambda day: day.weekday() < 5)
