"""The second question: does every figure in a statement agree with the evidence?

Code compares values and units, which models do badly. It then words each figure as the evidence does,
so that the judge is left with what it does well: whether the figure is said of the same thing.
"""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from triage_swarm.gate.amounts import Amount, find_amounts
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.dates import NO_YEAR, DateMention, date_mentions
from triage_swarm.gate.roles import check_referents
from triage_swarm.gate.versions import VersionMention, version_mentions
from triage_swarm.gate.words import FUNCTION_WORDS, shorten, stems, words

_IDENTIFIER = re.compile(
    r"""(?<![\w-])(?:
      `[^`\n]{1,80}` | --[a-z][\w-]* | (?<![^\s(])-[A-Za-z]\b | \#\d+
    | [A-Z]{2,10}(?:[-/]\d+(?:\.\d+)?)+ | [A-Za-z]{2,40}(?:\.[a-z_]{2,40}\w*)+\(\)
    | [A-Za-z_]\w{0,60}_\w+ | [a-z]{2,40}[A-Z]\w+ | (?![vV]\d)[A-Za-z]{1,20}\d\w*
    )""",
    re.VERBOSE,
)
_DATE_BOUND = re.compile(
    r"\b(?:(?P<before>before|prior to|earlier than)|(?P<after>after|later than)|(?P<by>by))(?: the year)? $",
    re.IGNORECASE,
)
# Readers count "the two options" for themselves, so small number words need not be in the evidence.
LARGEST_COUNTED = 10


class Figures(NamedTuple):
    dates: list[DateMention]
    versions: list[VersionMention]
    amounts: list[Amount]


class Rewording(NamedTuple):
    start: int
    end: int
    text: str


def bind_figures(statement: str, evidence: str, names: str = "") -> str:
    """Return the statement with its figures in the evidence's words, or raise `Blocked`.

    `names` holds what the evidence is about but does not say, such as the name of its file.
    """
    _check_identifiers(statement, f"{evidence} {names}")
    stated = find_figures(statement)
    if not any(stated):
        return statement
    known = find_figures(evidence)
    for version in stated.versions:
        _bind_version(version, statement, evidence)
    rewordings = [_bind_date(date, statement, known, evidence) for date in stated.dates]
    pairs = [(amount, _bind_amount(amount, statement, known.amounts, evidence)) for amount in stated.amounts]
    bound = [(amount, source) for amount, source in pairs if source]
    check_referents(statement, evidence, bound)
    rewordings += [
        Rewording(mine.start, mine.end, _wording(mine, its, statement, evidence)) for mine, its in bound
    ]
    return reword(statement, rewordings)


def find_figures(text: str) -> Figures:
    """Read each stretch of digits as one kind of figure only."""
    text = _IDENTIFIER.sub(lambda match: match[0] if "`" in match[0] else "_" * len(match[0]), text)
    dates = list(date_mentions(text))
    text = _blank(text, dates)
    # "2.5" could be either. As an amount it is also compared with the evidence's versions.
    versions = [
        each
        for each in version_mentions(text)
        if not re.fullmatch(r"\d+(\.\d+)?[kms]?", text[each.start : each.end])
    ]
    return Figures(dates, versions, list(find_amounts(_blank(text, versions))))


def reword(text: str, rewordings: Iterable[Rewording]) -> str:
    for start, end, replacement in sorted(rewordings, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text


def date_relation(statement: str, date: DateMention) -> tuple[str, int]:
    """Return how the statement relates to a date ("before" is "<"), and where that phrase starts."""
    bound = _DATE_BOUND.search(statement, max(0, date.start - 24), date.start)
    if not bound:
        return "=", date.start
    return {"before": "<", "after": ">", "by": "<="}[str(bound.lastgroup)], bound.start()


def _check_identifiers(statement: str, evidence: str) -> None:
    identifiers = _IDENTIFIER.findall(statement)
    known = set(words(evidence)) if identifiers else set()
    for identifier in identifiers:
        if re.fullmatch(r"[A-Za-z]+[-/]?\d[\d-]*", identifier):
            spelling = "[-/ _]?".join(re.findall(r"[A-Za-z]+|\d+", identifier))
            found = bool(re.search(rf"(?<![a-z]){spelling}(?!\d)", evidence, re.IGNORECASE))
        else:
            found = set(words(identifier)) - FUNCTION_WORDS <= known
        # Flags differ by case alone.
        flags = re.findall(r"(?<![^`\s])-([A-Za-z])\b", identifier)
        if not found or not all(
            re.search(rf"-[A-Za-z]{{0,5}}{flag}[A-Za-z]{{0,5}}\b", evidence) for flag in flags
        ):
            raise Blocked("binds", f"the claim names {identifier.strip('`')}, and the evidence does not")


def _bind_version(stated: VersionMention, statement: str, evidence: str) -> None:
    known = list(version_mentions(evidence))
    prefix = stated.version.release
    if any(
        each.version == stated.version or (stated.series and each.version.release[: len(prefix)] == prefix)
        for each in known
    ):
        return
    raise _disagreement(
        statement[stated.start : stated.end], [evidence[each.start : each.end] for each in known]
    )


def _bind_date(stated: DateMention, statement: str, known: Figures, evidence: str) -> Rewording:
    relation, start = date_relation(statement, stated)
    written = statement[stated.start : stated.end]
    unchanged = Rewording(stated.start, stated.end, written)
    # The judge compares dates that are bounds, or whose year the evidence gives somewhere else.
    years = {days.first.year for each in known.dates for days in each.readings}
    for each in known.dates:
        for days in each.readings:
            if stated.fits(days):
                exact = days in stated.readings and relation == "="
                return unchanged._replace(text=evidence[each.start : each.end]) if exact else unchanged
    for each in known.dates:
        for days in each.readings:
            if days.first.year == NO_YEAR and any(
                stated.fits(days.in_year(year), relation) for year in years
            ):
                return unchanged
            if relation != "=" and stated.fits(days, relation):
                return unchanged
    if written.isdecimal() and any(amount.value == int(written) for amount in known.amounts):
        return unchanged
    raise _disagreement(
        statement[start : stated.end], [evidence[each.start : each.end] for each in known.dates]
    )


def _bind_amount(stated: Amount, statement: str, known: Sequence[Amount], evidence: str) -> Amount | None:
    """Return the evidence's amount that makes this one true, or None when that is for the judge to say."""
    written = statement[stated.start : stated.end]
    about = _neighbours(statement, stated)

    def likeness(other: Amount) -> float:
        distance = abs(math.log((abs(stated.in_own_unit(other)) + 0.1) / (abs(stated.value) + 0.1)))
        shared = len(about & _neighbours(evidence, other))
        return 0.3 * shared + (stated.measure == other.measure) - distance

    candidates = sorted(filter(stated.comparable, known), key=likeness, reverse=True)
    # A bound is true of many numbers, so only the one that it is about counts.
    for other in candidates if stated.relation in "=~" else candidates[:1]:
        if stated.follows_from(other) and not _other_release(written, evidence[other.start : other.end]):
            return other
    counted = stated.in_words and stated.value <= LARGEST_COUNTED
    rivals = [other for other in candidates if _noun(evidence, other) == _noun(statement, stated) != ""]
    if counted and (not rivals or written.lower().startswith(("a", "one"))):
        return None
    # The same digits may be there as a year, or as part of a name or version.
    if stated.relation == "=" and not stated.measure and _written_elsewhere(written, evidence, known):
        return None
    raise _disagreement(written, [evidence[each.start : each.end] for each in candidates or known])


def _other_release(mine: str, theirs: str) -> bool:
    """3.1 and 3.10 are the same number but different versions."""
    both_bare = all(re.fullmatch(r"\d+\.\d*[1-9]0*", each) for each in (mine, theirs))
    return both_bare and mine != theirs


def _written_elsewhere(number: str, evidence: str, amounts: Sequence[Amount]) -> bool:
    pattern = rf"(?<![\d.]){re.escape(number)}(?:\.0)*(?!\.?\d|[a-z~]+\d)"
    return bool(re.search(pattern, _blank(evidence, amounts)))


def _wording(mine: Amount, theirs: Amount, statement: str, evidence: str) -> str:
    same = (mine.value, mine.size, mine.relation, mine.low) == (theirs.value, theirs.size, "=", None)
    if same and (mine.in_words == theirs.in_words or mine.measure != theirs.measure):
        return statement[mine.start : mine.end]
    # A unit that the evidence leaves out stays in the statement, for the judge to see.
    return (
        statement[mine.start : mine.end]
        if mine.measure and not theirs.measure
        else evidence[theirs.start : theirs.end]
    )


def _neighbours(text: str, amount: Amount) -> set[str]:
    return stems(f"{text[max(0, amount.start - 30) : amount.start]} {text[amount.end : amount.end + 30]}")


def _noun(text: str, amount: Amount) -> str:
    return amount.measure or "".join(stems(" ".join(words(text[amount.end : amount.end + 30])[:1])))


def _blank(text: str, figures: Sequence[DateMention | VersionMention | Amount]) -> str:
    letters = list(text)
    for figure in figures:
        letters[figure.start : figure.end] = "_" * (figure.end - figure.start)
    return "".join(letters)


def _disagreement(stated: str, known: Sequence[str]) -> Blocked:
    has = ", ".join(list(dict.fromkeys(known))[:4]) or "no such figure"
    return Blocked("binds", f"the claim says {shorten(stated)}, but the evidence has {has}")
