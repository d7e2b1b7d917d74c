"""Scalars as users type them. Each is read from text by its field's type, and written back the same way."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from typing import Annotated, Any, TypeVar
from zoneinfo import available_timezones

from pydantic import BeforeValidator, PlainSerializer, PlainValidator, WithJsonSchema

from reconciler.errors import did_you_mean

T = TypeVar("T")
DAY = 86_400
RESERVED = frozenset({"and", "or", "not", "event", "global", "user", "job", "rc", "fileexist"})
UNITS = {"d": DAY, "h": 3600, "m": 60, "s": 1}


def parse_name(text: str) -> str:
    if not re.fullmatch(r"[\w-]{1,100}", text):
        raise ValueError(f"'{text}' is not a name: use at most 100 letters, digits, '_' and '-'")
    if text.lower() in RESERVED:
        raise ValueError(f"'{text}' is a word of the condition language, so it cannot be a name")
    return text


def parse_date(text: str) -> date:
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        raise ValueError(f"'{text}' is not a date: write it as 2026-03-01")
    try:
        return date.fromisoformat(text)
    except ValueError as error:
        raise ValueError(f"'{text}' is not a date: {error}") from None


def parse_moment(text: str) -> datetime:
    """A date, or a date and time. Without an offset the result is naive: the Settings zone applies."""
    try:
        return datetime.fromisoformat(re.sub(r"[ T]+(\d):", r" 0\1:", text.strip().upper(), count=1))
    except ValueError:
        raise ValueError(f"'{text}' is not a date and time: write it as 2026-03-01 06:30") from None


def parse_clock(text: str) -> int:
    """A time of day as seconds after midnight; it may reach into the next day."""
    match = re.fullmatch(r"(\d{1,2}):([0-5]\d)(?::([0-5]\d))?", text)
    if not match or int(match[1]) > 47:
        raise ValueError(f"'{text}' is not a time: write 6:30, 06:30 or 06:30:15, up to 47:59:59")
    return int(match[1]) * 3600 + int(match[2]) * 60 + int(match[3] or 0)


def show_clock(seconds: int) -> str:
    text = f"{seconds // 3600:02}:{seconds // 60 % 60:02}"
    return f"{text}:{seconds % 60:02}" if seconds % 60 else text


def parse_duration(text: str) -> timedelta:
    folded = text.lower()
    if not re.fullmatch(r"(\d{1,9} ?[dhms] ?){1,4}", folded):
        raise ValueError(f"'{text}' is not a duration: write 90s, 10m, 1h30m or 2d")
    seconds = sum(int(count) * UNITS[unit] for count, unit in re.findall(r"(\d+) ?([dhms])", folded))
    if seconds > 36_500 * DAY:
        raise ValueError(f"'{text}' is longer than the limit of 36500d")
    return timedelta(seconds=seconds)


def parse_interval(text: str) -> timedelta:
    if not (duration := parse_duration(text)):
        raise ValueError(f"'{text}' is too short: the least is 1s")
    return duration


def show_duration(duration: timedelta) -> str:
    rest, text = int(duration.total_seconds()), ""
    for unit, size in UNITS.items():
        count, rest = divmod(rest, size)
        text += f"{count}{unit}" if count else ""
    return text or "0s"


@dataclass(frozen=True, slots=True)
class ExitCodes:
    spans: tuple[tuple[int, int], ...]

    def __contains__(self, code: int) -> bool:
        return any(low <= code <= high for low, high in self.spans)

    def __str__(self) -> str:
        return ",".join(
            str(low) if low == high else f"{low}-{'' if high == 255 else high}" for low, high in self.spans
        )


def parse_codes(text: str) -> ExitCodes:
    spans = []
    for part in text.replace(" ", "").split(","):
        if not re.fullmatch(r"\d{1,3}|\d{1,3}-\d{0,3}|-\d{1,3}", part):
            raise ValueError(f"'{text}' is not a set of exit codes: write 0, 0,2-5, -3 or 7-")
        first, dash, last = part.partition("-")
        low = int(first or 0)
        high = int(last or 255) if dash else low
        if not low <= high <= 255:
            raise ValueError(f"'{part}' holds no exit code: they go from 0 up to 255")
        spans.append((low, high))
    return ExitCodes(tuple(sorted(spans)))


@cache
def _zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones() - {"localtime"}}


def parse_zone(text: str) -> str:
    if text == "UTC":
        return text
    if text.lower() not in _zones():
        hint = did_you_mean(text, _zones().values()) or "; use a name such as Europe/London"
        raise ValueError(f"'{text}' is not a time zone{hint}")
    return _zones()[text.lower()]


def parse_pattern(text: str) -> str:
    compile_pattern(text)
    return text


@cache
def compile_pattern(text: str) -> Any:
    """Users' patterns run on RE2, in linear time."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(text, options)
    except re2.error as error:
        raise ValueError(
            f"'{text}' is not a pattern: {error.args[0].decode()} "
            "(patterns are RE2, which has no look-around or back-references)"
        ) from None


def reads(parse: Callable[[str], T]) -> PlainValidator:
    """Validate one scalar with `parse`."""

    def validate(value: object) -> T:
        if isinstance(value, list | tuple | dict) or value is None:
            raise ValueError("expected one value here")
        return parse(str(value).strip())

    return PlainValidator(validate)


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _codes(value: object) -> ExitCodes:
    return parse_codes(",".join(map(str, value)) if isinstance(value, list) else str(value))


TEXT = WithJsonSchema({"type": "string"})
AS_TEXT = PlainSerializer(str)
ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)

Many = Annotated[tuple[T, ...], BeforeValidator(_listed)]
Name = Annotated[str, reads(parse_name), TEXT]
Date = Annotated[date, reads(parse_date), AS_TEXT, TEXT]
Moment = Annotated[datetime, reads(parse_moment), AS_TEXT, TEXT]
Clock = Annotated[int, reads(parse_clock), PlainSerializer(show_clock), TEXT]
Duration = Annotated[timedelta, reads(parse_duration), PlainSerializer(show_duration), TEXT]
Interval = Annotated[timedelta, reads(parse_interval), PlainSerializer(show_duration), TEXT]
Codes = Annotated[ExitCodes, PlainValidator(_codes), AS_TEXT, TEXT]
Zone = Annotated[str, reads(parse_zone), TEXT]
Pattern = Annotated[str, PlainValidator(lambda value: parse_pattern(str(value))), TEXT]
