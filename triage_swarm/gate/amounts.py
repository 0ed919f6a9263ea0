"""Amounts in running text: a value, perhaps a unit, and perhaps a bound such as "over" or "about"."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from text_to_num import text2num

# What each unit measures, and its size. A units library would still need these spellings, and takes a
# second to load.
_UNITS: dict[str, dict[str, float]] = {
    "time": {
        "ns nanosecond": 1e-9, "μs microsecond": 1e-6, "ms msec millisecond": 1e-3, "s sec second": 1,
        "min minute": 60, "h hr hour": 3600, "d day": 86_400, "week": 604_800, "month": 2_629_800,
        "yr year": 31_557_600, "decade": 315_576_000,
    },
    "data": {
        "bit": 1 / 8, "byte": 1, "kb kilobyte": 1e3, "mb megabyte": 1e6, "gb gigabyte": 1e9,
        "tb terabyte": 1e12, "kib kibibyte": 2**10, "mib mebibyte": 2**20, "gib gibibyte": 2**30,
    },
    "length": {
        "mm millimeter millimetre": 1e-3, "cm centimeter centimetre": 1e-2, "meter metre": 1,
        "km kilometer kilometre": 1e3, "inch inches": 0.0254, "ft foot feet": 0.3048, "yard": 0.9144,
        "mi mile": 1609.344,
    },
    "mass": {"mg milligram": 1e-3, "gram": 1, "kg kilogram": 1e3, "oz ounce": 28.3495, "lb": 453.592},
    "share": {"% percent pct": 1},
    "factor": {"x × times fold": 1},
    "dollars": {"$ usd dollar": 1},
    "cents": {"cent p pence": 0.01},
    "euros": {"€ eur euro": 1},
    "pounds": {"£ gbp": 1},
}  # fmt: skip
UNITS = {
    name: (measure, size)
    for measure, units in _UNITS.items()
    for names, size in units.items()
    for name in names.split()
}
MONEY = {"dollars", "euros", "pounds", "cents"}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9}
_SCALES |= {"trillion": 1e12, "dozen": 12}
_BOUNDS = {
    "<=": "up to|at most|no more than|not more than|within",
    ">=": "at least|no less than|no fewer than|not less than",
    ">": "more than|greater than|higher than|larger than|longer than|over|above|exceeding|in excess of",
    "<": "less than|fewer than|lower than|smaller than|shorter than|under|below",
    "~": "about|around|roughly|approximately|nearly|almost|close to|some",
}
_NUMBER_WORD = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh"
    r"|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b"
)
_DIGITS = r"\d{1,3}(?:,\d{3}){1,6}(?:\.\d+)?|\d{1,20}(?:\.\d{1,20})?"
UNIT = "|".join(re.escape(name) for name in sorted(UNITS, key=len, reverse=True))
_AMOUNT = re.compile(
    rf"""(?<!\w)(?<![\d\s]\.)(?:(?P<bound>{"|".join(_BOUNDS.values()).replace(" ", "[ ]")})\ |(?P<tilde>~))?
    (?:between\ (?P<low>[$£€]?(?:{_DIGITS}))\ ?(?:{UNIT})?s?\ and\ )?
    (?P<currency>[$£€])?(?P<minus>(?<![^\s(])-)?
    (?: (?P<digits>{_DIGITS})(?:st|nd|rd|th)?
      | (?P<words>{_NUMBER_WORD}(?:(?:\ hundred|\ thousand)*(?:(?<=d)\ and)?[-\ ]{_NUMBER_WORD}){{0,6}})
      | (?P<twice>twice)
      | (?P<article>half\ an?|an?|half)
        (?=\ (?:hundred|thousand|[mb]illion|dozen|second\b(?!\ \w)|minute|hour|day|week|month|year|\w+byte))
    )
    (?P<scale>(?:\ ?(?:hundred|thousand|million|billion|trillion|dozen|bn)|k|m)\b)?
    (?:[-\ ]?(?P<unit>per\ cent|{UNIT})s?)?(?!\w|\.\d)
    (?P<tail>\ or\ (?:more|higher|above|less|fewer|lower|below)\b)?""",
    re.IGNORECASE | re.VERBOSE,
)


class Amount(NamedTuple):
    start: int
    end: int
    value: float
    # What the unit measures; empty for a bare number.
    measure: str
    size: float
    relation: str
    in_words: bool
    # The lower end of "between 80 and 90".
    low: float | None = None

    def comparable(self, other: "Amount") -> bool:
        measures = {self.measure, other.measure}
        return len(measures) == 1 or "" in measures or ("cents" in measures and measures <= MONEY)

    def in_own_unit(self, other: "Amount") -> float:
        if not (self.measure and other.measure):
            return other.value
        return other.value * other.size / self.size

    def follows_from(self, other: "Amount") -> bool:
        """Say whether the evidence's amount, `other`, makes this one true."""
        value = self.in_own_unit(other)
        if self.low is not None:
            return self.low <= (value if other.low is None else other.low) and value <= self.value
        if self.relation == "~":
            return math.isclose(value, self.value, rel_tol=0.1)
        if self.equals(other):
            opposed = {self.relation[0], other.relation[0]} == {"<", ">"}
            return not opposed and ("=" in self.relation or self.relation == other.relation)
        if self.relation == other.relation and "=" in self.relation:
            return False  # Two limits, and not the same one.
        direction = ">" if value > self.value else "<"
        return direction in self.relation and other.relation[0] in {direction, "=", "~"}

    def equals(self, other: "Amount") -> bool:
        value = self.in_own_unit(other)
        if self.size == other.size or not (self.measure and other.measure):
            return math.isclose(value, self.value)
        if self.measure == "data":
            # People write MB for both 1000 and 1024 kB.
            return any(math.isclose(value, self.value * 1.024**power) for power in range(-4, 5))
        # A month is about 30 days, and converted lengths are rounded.
        rounded = self.measure in {"length", "mass"} or max(self.size, other.size) == UNITS["month"][1]
        return math.isclose(value, self.value, rel_tol=0.02 if rounded else 0.001)


def find_amounts(text: str) -> Iterator[Amount]:
    for match in _AMOUNT.finditer(text):
        value = _value(match)
        if value is None:
            continue
        unit = (
            (match["currency"] or match["unit"] or ("x" if match["twice"] else "")).lower().replace(" ", "")
        )
        measure, size = UNITS.get(unit, ("", 1))
        scale = _SCALES.get((match["scale"] or "").strip().lower(), 1)
        low = float(re.sub(r"[$£€,]", "", match["low"])) * scale if match["low"] else None
        in_words = not match["digits"]
        yield Amount(
            match.start(), match.end(), value * scale, measure, size, _relation(match), in_words, low
        )


def _value(match: re.Match[str]) -> float | None:
    if match["digits"]:
        return float(match["digits"].replace(",", "")) * (-1 if match["minus"] else 1)
    if match["twice"]:
        return 2
    if match["article"]:
        return 0.5 if match["article"].lower().startswith("half") else 1
    try:
        return float(text2num(match["words"].lower(), "en"))
    except ValueError:
        return None  # Such as "two three", which is no number.


def _relation(match: re.Match[str]) -> str:
    if match["tail"]:
        return ">=" if match["tail"].lower().endswith(("more", "higher", "above")) else "<="
    bound = (match["bound"] or "").lower()
    named = (relation for relation, phrases in _BOUNDS.items() if bound in phrases.split("|"))
    return "~" if match["tilde"] else next(named, "=")
