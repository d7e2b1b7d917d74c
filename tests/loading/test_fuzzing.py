"""Whatever is typed, the answer is a value or a message, and a value written out reads back the same."""

import random
from contextlib import suppress
from pathlib import Path

import pytest
from pydantic import ValidationError

from reconciler.loading.loader import Loader
from reconciler.spec import values
from reconciler.spec.calendars import DayRule
from reconciler.spec.conditions import parse_condition

ODD = ["", " ", "-", "..", ",", ":", "٣", "²", "é", "\n", "{", "}", "9" * 30, "0"]
CASES = sorted((Path(__file__).parents[1] / "cases").glob("*/*.yaml"))


def texts(pieces, count=4000, longest=5):
    chance = random.Random(1)
    for _ in range(count):
        yield "".join(chance.choices(pieces * 4 + ODD, k=chance.randint(1, longest)))


@pytest.mark.parametrize(
    ("parse", "show", "pieces"),
    [
        (values.parse_clock, values.show_clock, ["1", "09", "47", ":00", ":59", ":60"]),
        (values.parse_duration, values.show_duration, ["1", "90", "999999999", "s", "m", "H", "d"]),
        (values.parse_codes, str, ["1", "25", "255", "-", ","]),
        (values.parse_moment, str, ["2026-02-28", "0001-01-01", " 6:30", "T24:00", "Z", "+01:00", "-99"]),
        (
            parse_condition,
            str,
            [
                "a",
                "s.b",
                " and ",
                " OR ",
                "not ",
                "(",
                ")",
                ":T",
                "[today-1]",
                "@x",
                "event:",
                "rc:1",
                "user:",
            ],
        ),
    ],
)
def test_scalars(parse, show, pieces):
    read = []
    for text in texts(pieces):
        with suppress(ValueError):
            read.append(parse(text))
    assert len(read) > 50
    assert [parse(show(value)) for value in read] == read


@pytest.mark.parametrize(
    "key", ["dates", "weekdays", "monthdays", "months", "every", "nth", "holidays", "to"]
)
def test_day_rules(key):
    pieces = [
        "mon",
        "-fri",
        "3rd ",
        "last ",
        "1",
        "-1",
        "31",
        "jan",
        "2 weeks",
        "US",
        "2026-02-28",
        "9999-12-31",
    ]
    read = []
    for text in texts(pieces, 150 if key == "holidays" else 1000, 3):
        with suppress(ValidationError):
            read.append(DayRule.model_validate({key: text, "from": "2026-01-01"}))
    assert read
    assert [DayRule.model_validate(rule.written()) for rule in read] == read


def damaged(text, chance):
    pieces = [
        *"[]{}:,&*!|>'\"#%@?-~\t\n ",
        "null",
        "[]",
        "{}",
        "---\n",
        "<<: ",
        "draft: true\n",
        "extends: a\n",
    ]
    for _ in range(chance.randint(1, 3)):
        lines = text.split("\n")
        at = chance.randrange(len(lines))
        line, cut = lines[at], chance.randint(0, len(lines[at]))
        lines[at] = chance.choice(
            [
                "",
                chance.choice(lines),
                line[:cut] + chance.choice(pieces) + line[cut + chance.randrange(3) :],
                f"{line.rpartition(': ')[0]}: {chance.choice(pieces)}",
                f"{line.partition(': ')[0]}: {chance.choice(lines).partition(': ')[2]}",
                f"{chance.choice(pieces[-2:])}{line}",
            ]
        )
        text = "\n".join(lines)
    return text


def test_damaged_files(tmp_path):
    chance, loader, verdicts = random.Random(2), Loader(tmp_path), set()
    for _ in range(600):
        text = damaged(chance.choice(CASES).read_text(), chance)
        loaded = loader.load_files({"a.yaml": text.encode()}, warnings=True)
        assert all(1 <= each.line <= text.count("\n") + 1 and each.render() for each in loaded.problems)
        verdicts.add(loaded.catalog is None)
    assert verdicts == {True, False}
