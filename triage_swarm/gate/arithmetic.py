"""Figures that the evidence does not state, but that a reader works out from it.

Code does the sum and writes it out. The judge is left to say whether it is the sum that the statement means.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, permutations, product

from triage_swarm.gate.amounts import MONEY, UNITS, Amount
from triage_swarm.gate.dates import DateMention

# With more figures than this, some sum gives almost any answer.
MOST_TERMS = 16
# A figure after these, or in a denial, may be only an example: "a 30 MB file is too big".
_SUPPOSING = re.compile(
    r"\b(?:if|when|once|as long as|since|because)\b[^,;]*$|(?:^|\b(?:with|for) )an? $|^(?:at|for|\w+ing) $",
    re.I,
)
_DENIAL = re.compile(r"n't\b|\b(?:(?:is|are|do|does|will|would) not|cannot|never|too)\b")
_RANGE = re.compile(r" ?(?:-|to) ?")
_CLOCK = re.compile(r"\b(\d{1,2})(?::(\d\d))? ([ap])m\b")

Term = tuple[str, Amount]
Working = tuple[str, float]


def explain(
    stated: Amount,
    readers_terms: Sequence[Term],
    statement: str,
    known: Sequence[Amount],
    dates: Sequence[DateMention],
    evidence: str,
) -> str:
    """Return the working by which the evidence gives `stated`, or by which it bears on it, or nothing."""
    written = statement[stated.start : stated.end]
    terms = [(_bare(each, evidence), each) for each in known[:MOST_TERMS] if each.value]
    terms += [term for term in readers_terms if term[1] != stated]
    if stated.relation in "=~":
        tolerance = 0.05 if stated.relation == "~" else 1e-6
        for working, result in chain(
            _rescaled(stated, terms), _sums(stated, terms), _spans(stated, dates, evidence)
        ):
            if math.isclose(result, stated.value * stated.size, rel_tol=tolerance, abs_tol=0.005):
                return f"{working} = {written}."
    if not stated.measure and is_in_a_name(statement, stated.start, evidence):
        return f"The evidence does not give {written}."
    if is_hypothetical(statement, stated.start) or _is_within_a_limit(stated, known, evidence):
        return f"The evidence does not give {written}. {compare(stated, statement, known, evidence)}".strip()
    return ""


def own_terms(stated: Sequence[Amount], statement: str, asked: Sequence[Amount], question: str) -> list[Term]:
    """Return the figures that are the reader's own, which a sum may use: "100 miles gets you $58"."""
    own = [each for each in stated if each.in_words or is_hypothetical(statement, each.start)]
    return [
        *((_bare(each, statement), each) for each in own),
        *((_bare(each, question), each) for each in asked[:3]),
    ]


def spread(stated: Amount, known: Sequence[Amount], evidence: str) -> str:
    """Say what lies within a range such as "between 50 and 60 minutes", and what does not."""
    alike = [each for each in known if each.measure == stated.measure]
    inside = ", ".join(_bare(each, evidence) for each in alike if stated.follows_from(each))
    outside = ", ".join(_bare(each, evidence) for each in alike if not stated.follows_from(each))
    return f"In that range: {inside}. Outside it: {outside or 'none'}."


def is_hypothetical(statement: str, start: int) -> bool:
    return bool(_SUPPOSING.search(statement[:start]) or _DENIAL.search(statement))


def is_in_a_name(statement: str, start: int, evidence: str) -> bool:
    """Tell "Chapter 3", "the 2015 Masters" and "the 16th century" from a quantity."""
    if name := re.search(r"\w:? ([A-Z][\w-]+) $", statement[:start]):
        # "Python 3.1" is still wrong where the evidence has "Python 3.10".
        return not re.search(rf"\b{re.escape(name[1])}:? \d", evidence, re.IGNORECASE)
    return bool(re.match(r"\d+(?:st|nd|rd|th)\b|\d+:? [A-Z][a-z]", statement[start:]))


def relate(stated: Amount, statement: str, source: Amount, evidence: str) -> str:
    """Say how the evidence's figure stands to the statement's: "56,910 is more than 56,000"."""
    mine, theirs = _bare(stated, statement), _bare(source, evidence)
    if stated.equals(source):
        return "" if stated.value == source.value else f"{theirs} = {mine}."
    if stated.relation == "~":
        return f"{theirs} is {statement[stated.start : stated.end]}."
    if stated.relation == source.relation:
        # Takings over $50 are over $40, but a rule for orders over $50 is none for those over $40.
        # The judge tells these apart, unless a note leads it on.
        return ""
    return f"{theirs} is {'more' if stated.in_own_unit(source) > stated.value else 'less'} than {mine}."


def compare(stated: Amount, statement: str, known: Sequence[Amount], evidence: str) -> str:
    """Place a figure between its nearest neighbours: "20 minutes is less than 29 minutes"."""
    alike = sorted((each for each in known if each.measure == stated.measure), key=stated.in_own_unit)
    alike = alike or sorted(filter(stated.comparable, known), key=stated.in_own_unit)
    below = [each for each in alike if stated.in_own_unit(each) < stated.value][-1:]
    above = [each for each in alike if stated.in_own_unit(each) > stated.value][:1]
    sides = [f"more than {_bare(each, evidence)}" for each in below]
    sides += [f"less than {_bare(each, evidence)}" for each in above]
    return f"{_bare(stated, statement)} is {' and '.join(sides)}." if sides else ""


def _rescaled(stated: Amount, terms: Sequence[Term]) -> Iterator[Working]:
    """Data often holds money in cents, a share as a fraction, and a payment as a negative number."""
    for name, term in terms:
        if term.value < 0 and stated.measure in MONEY:
            yield f"{name}, without its sign,", -term.value * stated.size
        if not term.measure and stated.measure in MONEY and term.value >= 100:
            yield f"{name} cents", term.value / 100
        if not term.measure and stated.measure == "share" and term.value < 1:
            yield name, term.value * 100


def _sums(stated: Amount, terms: Sequence[Term]) -> Iterator[Working]:
    # A number with no unit is taken to be in the statement's.
    alike = [
        (name, term.value * (term.size if term.measure and stated.measure else stated.size))
        for name, term in terms
        if stated.comparable(term)
    ]
    for (first, a), (second, b) in combinations(alike, 2):
        yield f"{first} + {second}", a + b
        yield (f"{first} - {second}", a - b) if a > b else (f"{second} - {first}", b - a)
    if stated.measure:
        for three in combinations(alike, 3):
            yield " + ".join(name for name, _ in three), sum(value for _, value in three)
    for (name, value), (factor, term) in product(alike, terms):
        if term.measure == "share":
            yield f"{factor} of {name}", value * term.value / 100
            yield f"{name} less {factor}", value * (1 - term.value / 100)
            yield f"{name} plus {factor}", value * (1 + term.value / 100)
        elif factor != name and term.measure not in MONEY:
            yield f"{factor} x {name}", term.value * value
            if stated.measure in MONEY and not term.measure:
                yield f"{name} / {factor}", value / term.value
    if stated.measure == "share":
        for (first, old), (second, new) in permutations(terms, 2):
            if old.measure != "share" and (old.measure, old.size) == (new.measure, new.size):
                yield f"The change from {first} to {second}", abs(new.value / old.value - 1) * 100


def _spans(stated: Amount, dates: Sequence[DateMention], evidence: str) -> Iterator[Working]:
    if stated.measure not in ("", "time"):
        return
    times = [(time[0], _seconds_since_midnight(time)) for time in _CLOCK.finditer(evidence)]
    if stated.measure == "time":
        for (start, earlier), (end, later) in combinations(times[:MOST_TERMS], 2):
            yield f"{start} to {end}", (later - earlier) % UNITS["day"][1]
    days = [
        (evidence[date.start : date.end], each) for date in dates[:MOST_TERMS] for each in date.readings[:1]
    ]
    for (first, a), (second, b) in combinations(sorted(days, key=lambda pair: pair[1]), 2):
        in_years = stated.size == UNITS["year"][1] or a.first != a.last
        span = b.first.year - a.first.year if in_years else (b.first - a.first).days
        unit = UNITS["year" if in_years else "day"][1] if stated.measure else 1
        yield f"{first} to {second}", span * unit


def _seconds_since_midnight(time: re.Match[str]) -> int:
    hour = int(time[1]) % 12
    if time[3] == "p":
        hour += 12
    return hour * 3600 + int(time[2] or 0) * 60


def _is_within_a_limit(stated: Amount, known: Sequence[Amount], evidence: str) -> bool:
    """Whether "25 kg" falls under "up to 30 kg" or "20-30 kg"."""
    for before, limit in zip([None, *known], known, strict=False):
        if limit.measure != stated.measure:
            continue
        # Whoever says "over 19.4 million" most likely means under 19.5 million.
        is_opposed = {stated.relation, limit.relation} == {"<", ">"}
        if is_opposed and math.isclose(stated.in_own_unit(limit), stated.value, rel_tol=0.15):
            return True
        if stated.relation != "=":
            continue
        if limit.relation[0] in "<>" and limit.follows_from(stated):
            return True
        is_a_range = before and _RANGE.fullmatch(evidence, before.end, limit.start)
        if is_a_range and before and before.value <= limit.in_own_unit(stated) <= limit.value:
            return True
    return False


def _bare(amount: Amount, text: str) -> str:
    """Return the figure as written, without "up to" or "about"."""
    return re.sub(r"^[a-z ]+ (?=[$£€\d])", "", text[amount.start : amount.end], flags=re.I)
