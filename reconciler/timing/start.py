"""One start that a schedule gives for a business date; a `repeat` is one start with many instances."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta


@dataclass(frozen=True, slots=True)
class Start:
    date: date
    """The business date."""
    time: datetime
    """Slot 0, in UTC."""
    label: str
    """The clock time as written (`09:00`, `25:00`), made unique among the schedule's starts of the date."""
    zone: str
    every: timedelta | None = None
    """For a `repeat`, the time between slots."""
    count: int = 1
    skip: frozenset[int] = frozenset()
    """Slots that are left out because another start of the schedule lands on the same instant."""

    def slot(self, index: int) -> datetime:
        return self.time + self.every * index if self.every else self.time

    def slot_from(self, moment: datetime) -> int:
        """The first slot at or after `moment`, or `count` if there is none."""
        if moment <= self.time:
            return self.kept(0)
        return self.kept(min(self.count, -((self.time - moment) // self.every))) if self.every else self.count

    def kept(self, index: int) -> int:
        """The first slot from `index` on that is not left out."""
        while index in self.skip:
            index += 1
        return index

    def instances(self) -> Iterator[datetime]:
        return (self.slot(index) for index in range(self.count) if index not in self.skip)
