"""Dates as trackers and spreadsheets write them. One without a zone is taken as UTC."""

import datetime as dt
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Literal

from triage_swarm.errors import UserError
from triage_swarm.evidence.exports.languages import date_in_english

DateOrder = Literal["dmy", "mdy", "ymd"]

_NUMERIC = re.compile(r"(?<![\d:./-])(?<!\d\. )\d{1,2}([/.-]|\. )\d{1,2}\1(\d{4}|\d{1,2})(?![\d/])\.?")
# Those who write 01.02.26 put the day first. Where the year is first, a dot follows the day too.
_DOTTED = re.compile(r"\d+\.\d+\.\d+|\d+\. ?\d+\. ?\d{4}\.?")
_FORMATS: dict[DateOrder, tuple[str, ...]] = {
    "dmy": ("%d %m %Y", "%d %m %y"),
    "mdy": ("%m %d %Y", "%m %d %y"),
    "ymd": ("%y %m %d",),
}
_SPREADSHEET_EPOCH = dt.datetime(1899, 12, 30, tzinfo=dt.UTC)
_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10},
    **{"AEDT": 11, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}


def settle_order(dates: Iterable[tuple[int, str]]) -> DateOrder:
    """Decide from all of a file's dates, given with their lines, how to read 01/02/03."""
    places: dict[str, str] = {}
    for line, text in dates:
        if (match := _NUMERIC.search(text[:100])) and _readings(match[0]):
            places.setdefault(match[0], f"{text!r} on line {line}")
    readings = {date: _likely_readings(date) for date in places}
    orders = [order for order in _FORMATS if all(order in days for days in readings.values())]
    for date, days in readings.items():
        open_days = {day for order, day in days.items() if order in orders or not orders}
        if len(open_days) < 2 or ("dmy" in orders and _DOTTED.fullmatch(date)):
            continue
        if orders:
            choices = " or ".join(f"{order} for {days[order]}" for order in orders)
            raise UserError(
                f"{places[date]} is ambiguous, and no other date settles it; pass --date-order {choices}"
            )
        proofs = {min(readings[each]): places[each] for each in places if len(readings[each]) == 1}
        shown = "".join(f"; {place} is {order}" for order, place in proofs.items())
        raise UserError(f"its dates are not all in one order{shown}; mend them, or pass --date-order")
    return orders[0] if orders else "dmy"


@lru_cache(maxsize=2**14)
def _readings(date: str) -> dict[DateOrder, dt.date]:
    """The day that three numbers name, in each order in which they name one."""
    days = {}
    for order, formats in _FORMATS.items():
        for form in formats:
            with suppress(ValueError):
                days[order] = dt.datetime.strptime(" ".join(re.findall(r"\d+", date)), form).date()
    return days


def _likely_readings(date: str) -> dict[DateOrder, dt.date]:
    """No ticket is from a year to come, so 31/01/26 is not in 2031. A clock is too weak to prove more."""
    days = _readings(date)
    return {order: day for order, day in days.items() if order != "ymd" or day.year <= _latest_year()} or days


def _latest_year() -> int:
    # Somewhere, it is tomorrow already.
    return (dt.date.today() + dt.timedelta(days=1)).year


def parse_date(text: str, order: DateOrder) -> dt.datetime | None:
    """Return None if `text` is no date."""
    with suppress(ValueError, OverflowError, OSError):
        moment = _parse(text[:100], order)
        if moment.year >= 1900:
            return moment.astimezone(moment.tzinfo) if moment.tzinfo else moment.replace(tzinfo=dt.UTC)
    return None


def _parse(text: str, order: DateOrder) -> dt.datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + dt.timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", text):
        return dt.datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), dt.UTC)
    with suppress(ValueError):
        return dt.datetime.fromisoformat(text)
    if text.isdigit():
        raise ValueError("a bare number")
    from dateutil import parser

    # JavaScript's "GMT+0100 (name)" is ahead of UTC; dateutil would read it as behind.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$", "", text)
    if (match := _NUMERIC.search(text)) and (days := _readings(match[0])):
        text = text.replace(match[0], days.get(order, next(iter(days.values()))).isoformat())
    try:
        moment = parser.parse(text, default=dt.datetime.min, tzinfos=_zone)
    except parser.ParserError:
        moment = parser.parse(date_in_english(text), default=dt.datetime.min, tzinfos=_zone)
    moment.utcoffset()  # Raises if the offset is out of range.
    return moment


def _zone(name: str | None, offset: int | None) -> dt.tzinfo:
    return dt.timezone(dt.timedelta(seconds=offset or _ZONE_HOURS.get(name or "UTC", 0) * 3600))
