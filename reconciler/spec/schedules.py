"""Schedules: when orders are made, and for what."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from reconciler.spec.base import Model, Named
from reconciler.spec.calendars import DayRule
from reconciler.spec.values import ANY_CASE, DAY, Clock, Duration, Interval, Many, Name, Zone

Mode = Annotated[Literal["auto", "manual"], ANY_CASE]
Variables = dict[str, JsonValue]


class Repeat(Model):
    """Starts at a fixed interval of elapsed time: one cyclic order for the day."""

    every: Interval = Field(description="The time from one start to the next.")
    begin: Clock = Field(0, description="The first start.")
    end: Clock = Field(DAY, description="Not included. At or before `begin`, it lies in the next day.")


class When(Model):
    """Days, and the starts on each of them."""

    calendar: Name = Field("every-day", description="The calendar whose days are used.")
    days: Many[DayRule] = Field((), description="Day rules, ORed, that restrict the calendar.")
    working_days: Name | None = Field(None, description="A day outside this calendar is a non-working day.")
    on_non_working: Annotated[Literal["suppress", "ignore", "before", "after"], ANY_CASE] = Field(
        "suppress", description="What becomes of a start on a non-working day."
    )
    at: Many[Clock] = Field((), description="Times of the chosen day, up to 47:59:59.")
    repeat: Repeat | None = Field(None, description="Starts at a fixed interval.")
    cron: str | None = Field(None, description="Five cron fields or an @ name, in place of at and repeat.")
    timezone: Zone | None = Field(None, description="The zone of this entry; default that of the schedule.")


class Planning(Model):
    """The keys that a schedule shares with a job or stream that carries its own `when`."""

    draft: bool = Field(False, description="Kept and shown, never planned; its faults are only warnings.")
    catch_up: Annotated[Literal["none", "latest", "all"], ANY_CASE] = Field(
        "latest", description="Which of the starts that an outage passed over are run."
    )
    catch_up_within: Duration = Field(timedelta(days=1), description="Older starts are missed.")


class Schedule(Named, Planning):
    """Makes one order for each start, target and entry of `orders`."""

    run: Many[Name] = Field(description="The jobs or streams to order.")
    when: Many[When] = Field(description="The days and times.")
    timezone: Zone | None = Field(None, description="The zone of its times; default that of Settings.")
    variables: Variables = Field(default_factory=dict, description="Values for the targets' parameters.")
    orders: dict[Name, Variables] = Field(
        default_factory=dict, description="Several named orders at each start; their variables win."
    )
    plan: Mode = Field("auto", description="With manual, only `plan create` makes its orders.")
    submit: Mode = Field("auto", description="With manual, its orders stay planned until `plan submit`.")
