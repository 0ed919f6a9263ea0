"""Dates in running text. Each stands for a span of days, so "March 2020" holds 9 March 2020."""

import calendar
import datetime as dt
import re
from collections.abc import Iterator
from typing import NamedTuple

from triage_swarm.evidence.release_dates import MONTHS_BUT_MAY
from triage_swarm.gate.amounts import UNIT

_MONTH = rf"(?:{MONTHS_BUT_MAY}|(?-i:May|MAY))\b\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?\b"
_YEAR = r"(?:1[5-9]|20)\d\d"
_DATE = re.compile(
    rf"""(?<![\w$£€#])(?<!\d[.,])(?<!CVE-)(?:
      (?P<iso>{_YEAR}[-/.][01]?\d[-/.][0-3]?\d)(?:T[\d:]+)?
    | (?P<digits>[0-3]?\d[-/.][0-3]?\d[-/.]{_YEAR}|[0-3]?\d/[0-3]?\d/\d\d)
    | {_DAY}[-\ ](?:of\ )?{_MONTH}(?:,?[-\ ]{_YEAR})?
    | {_MONTH}\ (?:the\ )?{_DAY}(?:,?\ ?{_YEAR})?
    | {_MONTH},?\ (?:of\ )?{_YEAR}
    | (?:(?<=\bin\ )|(?<=since\ )|(?<=until\ )|(?<=before\ )|(?<=after\ ))(?=(?-i:[A-Z])){_MONTH}(?!\ ?\d)
    | (?<!over\ )(?<!under\ )(?<!more\ than\ )(?<!less\ than\ )(?P<year>{_YEAR})(?![-\ ](?:{UNIT})s?\b)
      (?:(?<=0)(?P<decade>s)|-\d\d(?!-))?
    )(?![\w%]|[.,]\d)""",
    re.IGNORECASE | re.VERBOSE,
)
# Stands in for a year that the text leaves out. It is a leap year, so 29 February exists.
NO_YEAR = 4


class Days(NamedTuple):
    first: dt.date
    last: dt.date

    def in_year(self, year: int) -> "Days":
        return Days(
            *(day.replace(year, day=min(day.day, calendar.monthrange(year, day.month)[1])) for day in self)
        )


class DateMention(NamedTuple):
    start: int
    end: int
    # 01/02/2024 has two readings, and 31 February has none.
    readings: tuple[Days, ...]

    def fits(self, actual: Days, relation: str = "=") -> bool:
        """Say whether `actual` is within (=), before (<) or after (>) this date, or either (<=, >=)."""
        for stated in self.readings:
            if stated.first.year == NO_YEAR:
                stated = stated.in_year(actual.first.year)
            elif actual.first.year == NO_YEAR:
                continue
            if (
                ("=" in relation and stated.first <= actual.first and actual.last <= stated.last)
                or ("<" in relation and actual.last < stated.first)
                or (">" in relation and actual.first > stated.last)
            ):
                return True
        return False


def date_mentions(text: str) -> Iterator[DateMention]:
    matches = list(_DATE.finditer(text))
    # 25/02/2024 shows how to read the 09/03/2024 beside it.
    numbers = [list(map(int, re.split(r"[-/.]", match["digits"]))) for match in matches if match["digits"]]
    day_is_first = {first > 12 for first, second, _ in numbers if max(first, second) > 12}
    possible_orders = sorted(day_is_first) if day_is_first else [False, True]
    for match in matches:
        if match["year"]:
            year = int(match["year"])
            readings = [Days(dt.date(year, 1, 1), dt.date(year + (9 if match["decade"] else 0), 12, 31))]
        else:
            orders = possible_orders if match["digits"] else [False]
            readings = [days for order in orders if (days := _read(match["iso"] or match[0], order))]
        yield DateMention(match.start(), match.start() + len(match[0].rstrip(".")), tuple(readings))


def _read(text: str, day_first: bool) -> Days | None:
    from dateutil.parser import parse

    text = re.sub(r"\bthe |,", " ", text, flags=re.IGNORECASE)
    try:
        # A missing day is filled from the default, which gives the month's first day and its last.
        return Days(
            *(parse(text, default=dt.datetime(NO_YEAR, 1, day), dayfirst=day_first).date() for day in (1, 31))
        )
    except ValueError:
        return None
