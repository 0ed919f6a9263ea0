"""Put a stored value into the words that a person would use for it."""

import datetime as dt
import re
from contextlib import suppress

from triage_swarm.gate.amounts import UNITS

NO_VALUE = "not set"
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}
_TICKS = dict.fromkeys("✓✔✅☑●", "yes") | dict.fromkeys("✗✘❌✕✖☒☐○", "no")
_TIMESTAMP = re.compile(r"\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::[\d.]+)?(?:Z|[+-]\d\d:?\d\d)?)?\b")
_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")
_CENTS = re.compile(r" (?:in )?(?:cents|pence|minor(?: units)?)\b")
# "In thousands of dollars" sets a scale. "In thousands of homes" does not.
_SCALE = re.compile(
    r"\bin (thousand|million|billion)s\b(?! of (?!\w* ?(?:dollars|euros|pounds|USD|EUR|GBP)))", re.I
)
_SHORT_SCALES = {"000": "thousand", "000s": "thousand", "k": "thousand", "m": "million", "bn": "billion"}
_SHORT_SCALE = re.compile(r"\((?:[$£€] ?'?(000s?|k|m|bn)|'?(000s?))\)", re.I)
# Seconds since 1970 that fall between 2001 and 2100.
_EPOCH_SECONDS = range(10**9, 4_102_444_800)


def name_in_words(key: str) -> str:
    """Turn `unitPrice` and `unit_price` into "unit price"."""
    if " " in key or not re.search(r"_|^[a-z]+[A-Z][a-z]|^(?:[A-Z][a-z]+){2,}$|^[a-z]{2,}[A-Z]", key):
        return key
    return " ".join(re.sub(r"(?<=[a-z\d])(?=[A-Z])|_", " ", key).lower().split())


def value_in_words(name: str, value: object, currency: str = "") -> tuple[str, str]:
    """Return a field's name and value. A unit moves from the name to the value: "total", "$142.06"."""
    if isinstance(value, bool):
        return name, "yes" if value else "no"
    text = NO_VALUE if value is None else " ".join(str(value).split())
    if _CENTS.search(name):
        if re.fullmatch(r"-?\d{1,15}", text):
            text = _money(
                int(text) / (1 if currency.upper() in ("JPY", "KRW") else 100),
                currency or ("GBP" if "pence" in name else ""),
            )
        return _CENTS.sub("", name), text
    if _NUMBER.fullmatch(text):
        return name, _with_unit(name, text)
    if re.fullmatch(r"[a-z]+(?:_[a-z\d]+)+|[A-Z]+(?:_[A-Z]+)+", text):
        return name, text.replace("_", " ").lower()
    text = {"true": "yes", "false": "no", "null": NO_VALUE}.get(text.lower(), text)
    if re.fullmatch(r"[-–—]*", text):
        return name, "none"
    return name, _TIMESTAMP.sub(_date_in_words, ticks_in_words("no" if text == "×" else text))


def ticks_in_words(text: str) -> str:
    # A dot before other words is a bullet.
    text = re.sub(r"^[●○] (?=\w)", "", text)
    return re.sub(f"([{''.join(_TICKS)}])\ufe0f?", lambda tick: _TICKS[tick[1]], text)


def scale_named(text: str) -> str:
    """Return "thousand" for a heading or note such as "in thousands" or "($000)"."""
    if long := _SCALE.search(text):
        return long[1].lower()
    short = _SHORT_SCALE.search(text)
    return _SHORT_SCALES[(short[1] or short[2]).lower()] if short else ""


def scaled(text: str, scale: str) -> str:
    """Put `scale` after each number that has no unit of its own and is not a year."""
    bare = r"(?<![\w.,:-])(?!(?:19|20)\d\d\b)\d+(?:[.,]\d+)*(?=\)?(?:$|[.;,](?: |$)| (?:in|and|for)\b))"
    return re.sub(bare, rf"\g<0> {scale}", text) if scale else text


def _money(amount: float, currency: str) -> str:
    symbol = _SYMBOLS.get(currency.upper(), "")
    figure = f"{abs(amount):,.2f}".removesuffix(".00")
    sign = "-" if amount < 0 else ""
    return f"{sign}{symbol}{figure}" if symbol else f"{sign}{figure} {currency.upper()}".strip()


def _with_unit(name: str, number: str) -> str:
    last_word = "".join(re.findall(r"[\w%$£€]+", name)[-1:])
    if (
        last_word.lower() in ("at", "time", "timestamp", "created", "date", "end", "start")
        and number.isdigit()
    ):
        seconds = int(number[:-3] if len(number) == 13 else number[:15])
        if seconds in _EPOCH_SECONDS:
            return _moment_in_words(dt.datetime.fromtimestamp(seconds, dt.UTC))
    if last_word.upper() in _SYMBOLS or last_word in _SYMBOLS.values():
        return _SYMBOLS.get(last_word.upper(), last_word) + number
    # In "requests per day" the day is not the number's unit, nor is "min" in "price min".
    is_a_rate = re.search(rf"(?:\bper |\bof |/){re.escape(last_word)}\W*$", name)
    unit = last_word.lower()
    if not is_a_rate and unit not in ("s", "x", "min", "times", "day", "week", "month", "year", "hour", "yr"):
        return f"{number} {last_word}" if unit.removesuffix("s") in UNITS or unit in UNITS else number
    return number


def _date_in_words(timestamp: re.Match[str]) -> str:
    with suppress(ValueError):  # Digits that only look like a date stay as they are.
        moment = dt.datetime.fromisoformat(timestamp[0])
        return _moment_in_words(moment) if ":" in timestamp[0] else _day_in_words(moment)
    return timestamp[0]


def _day_in_words(day: dt.datetime) -> str:
    return f"{day:%A, %B} {day.day}, {day.year}"


def _moment_in_words(moment: dt.datetime) -> str:
    zone = {None: "", dt.timedelta(): " UTC"}.get(moment.utcoffset(), " local time")
    return f"{_day_in_words(moment)} at {moment:%H:%M}{zone}"
