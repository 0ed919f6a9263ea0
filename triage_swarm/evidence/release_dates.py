"""The date in a release's heading: one day, or none where the file leaves it in doubt.

gate/dates.py reads running text, where a date is a span of days and every reading of it is kept.
"""

import datetime as dt
import re

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# "May" is also a verb, so running text needs its own rule for it.
MONTHS_BUT_MAY = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?"
)
MONTH = rf"(?:{MONTHS_BUT_MAY}|may)\b\.?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_TIME = r"(?:[ T]\d\d?:\d\d[\d:.]*(?: ?(?:[+-]\d\d:?\d\d|Z|[AP]M|UTC|GMT|[A-Z]{1,2}[SD]?T))*)?"
DATE = re.compile(
    rf"(?<![\w.])(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
    rf"(?P<date>{_YEAR}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]{_YEAR}|{_YEAR}[- ]{MONTH}[- ]{_DAY}"
    rf"|{_DAY}(?: of)?[-. ]+{MONTH}[-, ]+{_YEAR}|{MONTH} +{_DAY}(?: [\d:]+(?: [A-Z]{{3,4}})?)?,? +{_YEAR}"
    rf"|(?:{MONTH},?|Q[1-4]) +{_YEAR})(?!\d){_TIME}",
    re.I,
)


def take_date(text: str) -> tuple[str, str]:
    """Split the last date from the rest. 2024.3.1 is a date only beside another version."""
    for found in reversed(list(DATE.finditer(text))):
        rest = f"{text[: found.start()]} {text[found.end() :]}"
        if not re.fullmatch(r"\d{4}\.\d+\.\d+", found["date"]) or re.search(r"\d\.\d", rest):
            return found["date"], rest
    return "", text


def read_date(written: str, day_first: bool | None) -> dt.date | None:
    """Return the day meant, or None for a month alone, an impossible day or an ambiguous one."""
    numbers = [int(number) for number in re.findall(r"\d+", re.sub(r"\d+:[\d:]+", "", written))]
    name = re.search("|".join(_MONTHS), written.lower())
    if name and len(numbers) == 2:
        (day, year), month = sorted(numbers), _MONTHS.index(name[0]) + 1
    elif len(numbers) != 3:
        return None
    elif numbers[0] > 31:
        year, month, day = numbers
    else:
        order = writes_day_first(written)
        order = day_first if order is None else order
        if order is None and numbers[0] != numbers[1]:
            return None
        day, month, year = numbers if order else (numbers[1], numbers[0], numbers[2])
    try:
        return dt.date(year, month, day)
    except ValueError:
        return None


def is_after(written: str, day_first: bool | None, today: dt.date) -> bool:
    """Whether even the earliest day that `written` can mean is still to come."""
    if quarter := re.fullmatch(r"Q(\d) +(\d+)", written, re.I):
        written = f"{quarter[2]}-{int(quarter[1]) * 3 - 2}-1"
    orders = (True, False) if day_first is None else (day_first,)
    days = [read_date(written, order) or read_date(f"1 {written}", order) for order in orders]
    return min(filter(None, days), default=today) > today


def writes_day_first(written: str) -> bool | None:
    """Say what one all-figure date shows about the order of day and month, if anything."""
    if parts := re.fullmatch(r"(\d\d?)([-/.])(\d\d?)[-/.]\d{4}", written):
        if int(parts[3]) > 12:
            return False
        if int(parts[1]) > 12 or parts[2] == ".":
            return True
    return None
