import pytest
from pydantic import ValidationError

from reconciler.spec.calendars import DayRule

NYSE = "{kind: Calendar, name: nyse, include: {weekdays: mon-fri}, exclude: {holidays: {market: NYSE}}}"


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("dates: [2026-07-02, 2025-12-30..2026-01-02]", "01-01 01-02 07-02"),
        ("dates: []", ""),
        ("weekdays: Fri-MON, to: 2026-01-09", "01-02 01-03 01-04 01-05 01-09"),
        ("weekdays: [tues, thursday], to: 2026-01-07", "01-01 01-06"),
        ("weekdays: 3rd fri, months: apr-jun", "04-17 05-15 06-19"),
        ("weekdays: 5th sun", "03-29 05-31 08-30 11-29"),
        ("weekdays: last mon, months: [may, 8]", "05-25 08-31"),
        ("weekdays: 2nd-last sun, months: feb-mar", "02-15 03-22"),
        ("monthdays: 31, to: 2026-06-30", "01-31 03-31 05-31"),
        ("monthdays: [-1, -31], months: dec-feb", "01-01 01-31 02-28 12-01 12-31"),
        ("monthdays: 13, weekdays: fri", "02-13 03-13 11-13"),
        ("every: 3 days, from: 2025-12-30, to: 2026-01-09", "01-02 01-05 01-08"),
        ("every: 2 weeks, from: 2026-11-20", "11-20 12-04 12-18"),
        ("every: 1 month, from: 2026-01-31, to: 2026-04-30", "01-31 02-28 03-31 04-30"),
        ("every: 1 year, from: 2024-02-29", "02-28"),
        ("every: 3rd, calendar: nyse, from: 2025-12-30, to: 2026-01-14", "01-05 01-08 01-13"),
        ("holidays: NO, months: may", "05-01 05-14 05-17 05-24 05-25"),
        ("holidays: {country: gb, subdivision: Scotland}, months: aug", "08-03"),
        ("holidays: {market: target}, weekdays: mon-fri", "01-01 04-03 04-06 05-01 12-25"),
        ("calendar: nyse, nth: 4, to: 2026-02-28", "01-07 02-05"),
        ("calendar: nyse, nth: [1, 4], from: 2026-01-05, to: 2026-02-03", "01-07 02-02"),
        ("calendar: nyse, nth: -1, of: Quarter", "03-31 06-30 09-30 12-31"),
        ("calendar: nyse, nth: [1, -2], of: year", "01-02 12-30"),
        ("calendar: nyse, nth: 1, of: week, to: 2026-01-21", "01-05 01-12 01-20"),
        ("calendar: nyse, nth: -1, of: week, from: 2026-12-20", "12-24 12-31"),
        ("weekdays: mon-fri, nth: -1, of: week, from: 2026-12-20", "12-25"),
        ("weekdays: mon-fri, nth: 23", "07-31 12-31"),
    ],
)
def test_a_rule_selects(days, rule, expected):
    assert days(f"include: {{{rule}}}", others=NYSE) == expected


def test_a_calendar_is_its_includes_less_its_excludes_within_its_bounds(days):
    keys = (
        "include: [{weekdays: mon}, {monthdays: 15}], exclude: [{dates: 2026-03-09}, {nth: -2}],"
        "from: 2026-03-03, to: 2026-04-06"
    )
    assert days(keys) == "03-15 03-16 03-23 04-06"


def test_a_holiday_observed_in_the_year_before_is_kept(days):
    assert days("include: {holidays: US}", "2021-12-30", "2022-01-03") == "2021-12-31 2022-01-01"


def test_with_no_include_a_calendar_starts_from_every_day(days):
    assert days("exclude: {calendar: weekdays}", last="2026-01-10") == "01-03 01-04 01-10"


def test_fiscal_periods_cross_years_and_the_last_has_no_end(days):
    starts = "{kind: Calendar, name: p, include: {dates: [2025-11-30, 2026-01-04, 2026-02-01]}}"
    rule = "include: {weekdays: mon-fri, nth: [1, -1], of: {starts: p}}"
    found = days(rule, "2025-01-01", "2032-12-31", others=starts)
    assert found == "2025-12-01 2026-01-02 2026-01-05 2026-01-30 2026-02-02"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({}, "this day rule is empty"),
        ({"dates": "2026-02-30"}, "'2026-02-30' is not a date"),
        ({"dates": "2026-03-02..2026-03-01"}, "ends before it begins"),
        ({"dates": "2026-03-02.."}, "give both ends"),
        ({"weekdays": "firday"}, "did you mean 'friday'"),
        ({"weekdays": "6th fri"}, "'6th fri' is not a weekday"),
        ({"weekdays": "1"}, "'1' is not a weekday"),
        ({"weekdays": [["mon"]]}, "plain values"),
        ({"monthdays": "0"}, "'0' is not a day of the month"),
        ({"monthdays": "32"}, "'32' is not a day of the month"),
        ({"months": "13"}, "'13' is not a month"),
        ({"every": "2 weeks"}, "add `from`"),
        ({"every": "0 days", "from": "2026-01-01"}, "'0 days' is not a step"),
        ({"holidays": "NYSE"}, "write {market: NYSE}"),
        ({"holidays": "XX"}, "'XX' is not a country"),
        ({"holidays": {"country": "GB", "subdivision": "Bavaria"}}, "not a subdivision of GB"),
        ({"holidays": {"country": "US", "market": "NYSE"}}, "exactly one"),
        ({"nth": "0"}, "'0' is not a position"),
        ({"weekdays": "mon", "of": "week"}, "add `nth`"),
        ({"nth": "1", "of": "quater"}, "did you mean 'quarter'"),
        ({"from": "2026-02-01", "to": "2026-01-01"}, "swap them"),
    ],
)
def test_a_faulty_rule_is_refused(rule, message):
    with pytest.raises(ValidationError) as caught:
        DayRule.model_validate(rule)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"weekdays": "Mon-Wed"}, {"weekdays": ["wednesday", "mon, tue", "mon"]}),
        ({"weekdays": "second last Sunday"}, {"weekdays": "2nd-last sun"}),
        (
            {"months": "nov-jan", "monthdays": "1-2"},
            {"months": ["1", "11", "December"], "monthdays": ["02", "1"]},
        ),
        ({"holidays": "us", "ics": "a.ics"}, {"holidays": {"country": "US"}, "ics": {"file": "a.ics"}}),
        ({"nth": "-1", "of": "MONTH"}, {"nth": ["-1"]}),
        ({"every": "week", "from": "2026-01-01"}, {"every": "1 Weeks", "from": "2026-01-01"}),
        ({"every": "12nd", "from": "2026-01-01"}, {"every": "12th", "from": "2026-01-01"}),
        ({"dates": "2026-01-01..2026-01-01"}, {"dates": ["2026-01-01"]}),
    ],
)
def test_two_spellings_are_written_alike_and_read_back(one, other):
    rule = DayRule.model_validate(one)
    assert rule.written() == DayRule.model_validate(other).written()
    assert DayRule.model_validate(rule.written()) == rule
