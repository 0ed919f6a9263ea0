"""Dates as trackers and spreadsheets write them. One without a zone is taken as UTC."""

import datetime as dt
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from triage_swarm.errors import UserError

DateOrder = Literal["dmy", "mdy"]

_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-])(\d{1,2})\2(?:\d{4}|\d{2})(?![\d/])")
_SPREADSHEET_EPOCH = dt.datetime(1899, 12, 30, tzinfo=dt.UTC)
_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10},
    **{"AEDT": 11, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}


def settle_order(dates: Iterable[tuple[int, str]]) -> DateOrder:
    """Decide from all of a file's dates, given with their lines, whether 01/02 is in January."""
    proofs: dict[DateOrder, str] = {}
    doubtful, dotted = "", True
    for line, text in dates:
        if match := _NUMERIC.search(text[:100]):
            first, second, where = int(match[1]), int(match[3]), f"{text!r} on line {line}"
            dotted = dotted and match[2] == "."
            if min(first, second) <= 12 < max(first, second) <= 31:
                proofs.setdefault("dmy" if first > 12 else "mdy", where)
            elif first != second and max(first, second) <= 12:
                doubtful = doubtful or where
    fix = "pass --date-order dmy or --date-order mdy"
    if doubtful and len(proofs) == 2:
        raise UserError(
            f"{proofs['dmy']} has the day first but {proofs['mdy']} the month; mend one, or {fix}"
        )
    # Those who write dates with dots put the day first.
    if doubtful and not proofs and not dotted:
        raise UserError(f"{doubtful} could be day/month or month/day, and no other date settles it; {fix}")
    return next(iter(proofs), "dmy")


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
    day_first = order == "dmy" and bool(_NUMERIC.search(text))
    moment = parser.parse(text, default=dt.datetime.min, dayfirst=day_first, tzinfos=_zone)
    moment.utcoffset()  # Raises if the offset is out of range.
    return moment


def _zone(name: str | None, offset: int | None) -> dt.tzinfo:
    return dt.timezone(dt.timedelta(seconds=offset or _ZONE_HOURS.get(name or "UTC", 0) * 3600))
