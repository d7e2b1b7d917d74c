"""Calendars, and the day rules that they and schedules are made of."""

from pydantic import Field

from reconciler.spec.base import Model, Named
from reconciler.spec.values import Date, Many, Name


class DayRule(Model):
    """Selects the days for which all of its keys hold."""

    calendar: Name | None = Field(None, description="The days of another calendar.")


class Calendar(Named):
    """A set of days."""

    include: Many[DayRule] = Field((), description="Its days are those of any of these; default every day.")
    exclude: Many[DayRule] = Field((), description="Less the days of any of these.")
    from_: Date | None = Field(None, alias="from", description="Its first possible day.")
    to: Date | None = Field(None, description="Its last possible day.")
