"""One spelling for each figure, so that a statement and its evidence can be compared."""

import re

from triage_swarm.gate.words import tidy, without_emphasis

CLOCK = re.compile(r"\b\d{1,2}(?::\d\d)? [ap]m\b|\b\d{1,2}:\d\d(?::\d\d)?\b")
_TWELVE_HOURS = re.compile(r"\b(\d{1,2})(?:[:.](\d\d))? ?([ap])(?:m\b|\.m\b(?:\.(?= [a-z(]|[,;)-]))?)", re.I)
_HOURS_AND_MINUTES = re.compile(r"(?<![\w:.+])([01]?\d|2[0-4]):([0-5]?\d)(?::00)?(?![\w:]| [ap]m\b)")
_CAPITALISED_MONTH = (
    r"((?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:[a-z]{0,3}(?:ary|ber|ch|il|e|y|ust))?)\b"
)
_DAYS_THEN_MONTH = re.compile(rf"(?<![\w.-])([0-3]?\d)-([0-3]?\d) {_CAPITALISED_MONTH}")
_MONTH_THEN_DAYS = re.compile(rf"\b{_CAPITALISED_MONTH} ([0-3]?\d)-([0-3]?\d)\b(?![-:]| [A-Z])")


def plain_text(text: str, in_cell: bool = False) -> str:
    """Tidy the text, and write 48 500 as 48,500, 3,4 as 3.4, and 17:00 as 5 pm."""
    text = without_emphasis(tidy(text))
    if not any(map(str.isdigit, text)):
        return text
    text = re.sub(r"(?<![\w.,+)-])(?<!\d )\d{1,3}(?: \d{3})+(?! ?\d|[\w-])", _with_commas, text)
    text = re.sub(r"(?<![\d.,])\d{1,3}(?:\.\d{3})*,\d{1,2}(?![\d,]|\.\d)", _with_decimal_point, text)
    text = re.sub(r"(?<=\d{3}0)'s\b", "s", text)
    text = _DAYS_THEN_MONTH.sub(r"\1 \3 to \2 \3", _MONTH_THEN_DAYS.sub(r"\1 \2 to \1 \3", text))
    text = _TWELVE_HOURS.sub(lambda time: _clock(int(time[1]), int(time[2] or 0), time[3].lower()), text)
    # In running text, 3:16 may be a verse and 2:30 may be after noon.
    has_late_hours = in_cell or re.search(r"\b(?:0\d|1[3-9]|2[0-4]):\d\d", text)
    return _HOURS_AND_MINUTES.sub(_from_24_hours, text) if has_late_hours else text


def _with_commas(number: re.Match[str]) -> str:
    return number[0].replace(" ", ",")


def _with_decimal_point(number: re.Match[str]) -> str:
    return number[0].translate(str.maketrans(".,", ",."))


def _from_24_hours(time: re.Match[str]) -> str:
    hour = int(time[1])
    return _clock(hour % 12 or 12, int(time[2]), "p" if 12 <= hour < 24 else "a")


def _clock(hour: int, minute: int, half: str) -> str:
    return f"{hour}:{minute:02} {half}m" if minute else f"{hour} {half}m"
