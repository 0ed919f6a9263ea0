"""The second question: does every figure in a statement agree with the evidence?

Code compares values and units, which models do badly. It then words each figure as the evidence does,
so that the judge is left with what it does well: whether the figure is said of the same thing.
"""

import datetime as dt
import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from triage_swarm.gate.amounts import Amount, find_amounts
from triage_swarm.gate.arithmetic import (
    compare,
    explain,
    is_hypothetical,
    is_in_a_name,
    own_terms,
    relate,
    spread,
)
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.dates import NO_YEAR, DateMention, Days, date_mentions
from triage_swarm.gate.spelling import CLOCK
from triage_swarm.gate.versions import VersionMention, version_mentions
from triage_swarm.gate.words import FUNCTION_WORDS, shorten, stems, words

_IDENTIFIER = re.compile(
    r"""(?<![\w-])(?<!\d[.~+])(?:
      `[^`\n]{1,80}` | --[a-z][\w-]* | (?<![^\s(])-[A-Za-z]\b | \#\d+\b
    | [A-Z]{2,10}(?:[-/]\d+(?:\.\d+)?)+ | [A-Za-z]{2,40}(?:\.[a-z_]{2,40}\w*)+\(\)
    | [A-Za-z_]\w{0,60}_\w+ | [a-z]{2,40}[A-Z]\w+ | (?![vV]\d|[a-z]{1,2}[23]\b)[A-Za-z]{1,20}\d\w*
    )""",
    re.VERBOSE,
)
_BOUND = re.compile(
    r"\b(?:(?P<before>before|prior to|earlier than)|(?P<after>after|later than)|(?P<by>by)|(?P<first>between)"
    r"|(?P<last>between [^.;]{3,24} and))(?: the year| version| release)? $",
    re.IGNORECASE,
)
_SPAN_OF_DATES = re.compile(
    r"__ ?(?:-|to|until|through) ?__|[Bb]etween _+ and __|\b[A-Z][a-z]{2}-[A-Z][a-z]{2}\b"
)
_RELATIONS = {"before": "<", "after": ">", "by": "<=", "first": ">=", "last": "<="}
# Readers count "the two options" for themselves, so small number words need not be in the evidence.
LARGEST_COUNTED = 10
MOST_FIGURES = 40


FigureMention = DateMention | VersionMention | Amount


class Figures(NamedTuple):
    dates: list[DateMention]
    versions: list[VersionMention]
    amounts: list[Amount]


class Rewording(NamedTuple):
    start: int
    end: int
    text: str


def bind_figures(statement: str, evidence: str, names: str = "", question: str = "") -> tuple[str, list[str]]:
    """Return the statement with its figures in the evidence's words, and any sums that explain the rest.

    `names` holds what the evidence is about but does not say, such as the name of its file. `question` is
    what the user wrote: a reply may apply the evidence to the user's own figures. Raise `Blocked` for a
    figure that is none of these.
    """
    _check_identifiers(statement, f"{evidence} {names}")
    stated = find_figures(statement)
    if not any(stated):
        return statement, []
    if len([*stated.dates, *stated.versions, *stated.amounts]) > MOST_FIGURES:
        raise Blocked("too_large", f"one sentence has over {MOST_FIGURES} figures; split it")
    known = find_figures(evidence)
    # In evidence, 2000 may be a price as well as a year.
    years = [date for date in known.dates if evidence[date.start : date.end].isdigit()]
    amounts = [
        *known.amounts,
        *(Amount(y.start, y.end, int(evidence[y.start : y.end]), "", 1, "=", False) for y in years),
    ]
    amounts.sort()
    rewordings = [_bind_version(version, statement, evidence) for version in stated.versions]
    notes = []
    for date in stated.dates:
        try:
            rewordings.append(_bind_date(date, statement, known, evidence))
        except Blocked:
            if not _may_be_worked_out(date, statement, known.dates, evidence):
                raise
            notes.append(f"The evidence does not give {statement[date.start : date.end]}.")
    asked = find_figures(question).amounts
    terms = own_terms(stated.amounts, statement, asked, question)
    for amount in stated.amounts:
        try:
            source = _bind_amount(amount, statement, amounts, evidence)
        except Blocked:
            if not (working := explain(amount, terms, statement, amounts, known.dates, evidence)):
                raise
            notes.append(working)
            continue
        if source is None:
            continue
        if any(amount.follows_from(theirs) for theirs in asked):
            notes.append(compare(amount, statement, amounts, evidence))
        if (amount.relation, amount.low) == (source.relation, source.low) and amount.equals(source):
            rewordings.append(
                Rewording(amount.start, amount.end, _wording(amount, source, statement, evidence))
            )
        elif amount.low is not None:
            notes.append(spread(amount, amounts, evidence))
        else:
            # 15 seats are "under 100 seats", but they are not "up to 100 seats". That is for the judge.
            notes.append(relate(amount, statement, source, evidence))
    return reword(statement, filter(None, rewordings)), list(filter(None, notes))


def figure_keys(text: str) -> frozenset[str]:
    """Name each figure by its value, so that a search for "two weeks" finds "14 days"."""
    figures = find_figures(text)
    amounts = [f"={each.value * each.size:.6g}" for each in figures.amounts if each.measure or each.value > 1]
    days = [
        f"={days.first:%m-%d}" for date in figures.dates for days in date.readings if days.first == days.last
    ]
    return frozenset([*amounts, *days])


@lru_cache(maxsize=4096)
def find_figures(text: str) -> Figures:
    """Read each stretch of digits as one kind of figure only."""
    text = _IDENTIFIER.sub(lambda match: match[0] if "`" in match[0] else "_" * len(match[0]), text)
    # Times of day have one spelling by now, and the judge compares them.
    text = CLOCK.sub(lambda time: "_" * len(time[0]), text.replace("24/7", "____"))
    dates = list(date_mentions(text))
    text = _blank(text, dates)
    # "2.5" could be either. As an amount it is also compared with the evidence's versions.
    versions = [
        each
        for each in version_mentions(text)
        if not re.fullmatch(r"\d+(\.\d+)?[kmps]?", text[each.start : each.end])
    ]
    return Figures(dates, versions, list(find_amounts(_blank(text, versions))))


def reword(text: str, rewordings: Iterable[Rewording]) -> str:
    for start, end, replacement in sorted(rewordings, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text


def relation_to(text: str, figure: DateMention | VersionMention) -> tuple[str, int]:
    """Return how the text relates to a date or version ("before" is "<"), and where that phrase starts."""
    bound = _BOUND.search(text, max(0, figure.start - 40), figure.start)
    if not bound:
        return "=", figure.start
    # In "between May and June", only the "and" belongs to June.
    start = bound.end("last") - len("and") if bound["last"] else bound.start()
    return _RELATIONS[str(bound.lastgroup)], start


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
            raise Blocked(
                "unknown_name", f"the claim names {identifier.strip('`')}, and the evidence does not"
            )


def _bind_version(stated: VersionMention, statement: str, evidence: str) -> Rewording | None:
    relation, start = relation_to(statement, stated)
    known = list(version_mentions(evidence))
    # "Fixed in 2.0" does support "it crashed before 2.0", so an equal version is for the judge to read.
    if any(stated.fits(each.version) for each in known):
        return None
    for each in known:
        if relation in "<>" and stated.fits(each.version, relation):
            return Rewording(start, stated.end, f"in {evidence[each.start : each.end]}")
    raise _disagreement(statement[start : stated.end], known, evidence)


def _bind_date(stated: DateMention, statement: str, known: Figures, evidence: str) -> Rewording | None:
    relation, start = relation_to(statement, stated)
    written = statement[stated.start : stated.end]
    dated = [(each, days) for each in known.dates for days in each.readings]
    # The evidence may give a day in one place and its year in another.
    years = {days.first.year for _, days in dated} & {days.first.year for days in stated.readings}
    dated += [
        (each, days.in_year(year)) for each, days in dated if days.first.year == NO_YEAR for year in years
    ]
    for each, days in dated:
        if stated.fits(days) and ("=" in relation or relation == relation_to(evidence, each)[0]):
            respelled = days in stated.readings and days in each.readings
            return Rewording(stated.start, stated.end, evidence[each.start : each.end]) if respelled else None
    if fitting := [(each, days) for each, days in dated if stated.fits(days, relation)]:
        nearest, days = min(fitting, key=lambda pair: abs(pair[1].first - stated.readings[0].first))
        wording = f"{'on' if days.first == days.last else 'in'} {evidence[nearest.start : nearest.end]}"
        return Rewording(start, stated.end, wording) if relation in "<>" else None
    # "After 7 October" may well follow from "free until 7 October".
    if any(days in stated.readings for _, days in dated):
        return None
    # A month's name or a year may be there without having been read as a date.
    if relation == "=" and re.search(rf"(?<![\w.]){re.escape(written)}\b", _blank(evidence, known.dates)):
        return None
    raise _disagreement(statement[start : stated.end], known.dates, evidence)


def _may_be_worked_out(
    stated: DateMention, statement: str, known: Sequence[DateMention], evidence: str
) -> bool:
    """A date may be part of a name, fall within a span, or add the year to the evidence's "4 July"."""
    adds_the_year = any(
        days.first.year == NO_YEAR and each.fits(own) and days.first.day == own.first.day
        for each in known
        for days in each.readings
        for own in stated.readings
    )
    is_a_year = statement[stated.start : stated.end].isdigit()
    return (
        adds_the_year
        or _is_some_days_from(stated, known, evidence)
        or (is_a_year and is_in_a_name(statement, stated.start, evidence))
        or is_hypothetical(statement, stated.start)
        or bool(_SPAN_OF_DATES.search(_blank(evidence, known)))
    )


def _is_some_days_from(stated: DateMention, known: Sequence[DateMention], evidence: str) -> bool:
    """Whether it is one of the evidence's dates, moved by one of its periods: "30 days after 4 March"."""
    periods = [
        each.value * each.size / 86_400 for each in find_figures(evidence).amounts if each.measure == "time"
    ]
    shifts = [dt.timedelta(sign * days) for days in periods if 1 <= days <= 366 for sign in (1, -1)]
    days = [reading.first for date in known for reading in date.readings if reading.first == reading.last]
    is_a_day = all(own.first == own.last for own in stated.readings)
    return is_a_day and any(stated.fits(Days(day + shift, day + shift)) for day in days for shift in shifts)


def _bind_amount(stated: Amount, statement: str, known: Sequence[Amount], evidence: str) -> Amount | None:
    """Return the evidence's amount that makes this one true, or None when that is for the judge to say."""
    written = statement[stated.start : stated.end]
    about = _neighbours(statement, stated)

    def distance(other: Amount) -> float:
        return abs(math.log((abs(stated.in_own_unit(other)) + 0.1) / (abs(stated.value) + 0.1)))

    def likeness(other: Amount) -> float:
        same_measure = 1 if stated.measure == other.measure else 0
        return 0.3 * len(about & _neighbours(evidence, other)) + same_measure - distance(other)

    candidates = sorted(filter(stated.comparable, known), key=likeness, reverse=True)
    # A bound is true of many numbers, so only the one that it seems to be about counts, or one close to it.
    close = [
        other for other in candidates if math.isclose(stated.in_own_unit(other), stated.value, rel_tol=0.1)
    ]
    considered = candidates if stated.relation in "=~" else candidates[:1] + close
    for other in considered:
        if stated.follows_from(other) and not _other_release(stated, statement, other, evidence):
            return other
    # "Never more than $22" may well follow from "maximum: $22".
    if stated.relation != "=" and any(stated.in_own_unit(other) == stated.value for other in candidates):
        return None
    counted = stated.in_words and stated.value <= LARGEST_COUNTED
    noun = _noun(statement, stated)
    has_rival = bool(noun) and any(_noun(evidence, other) == noun for other in candidates)
    if counted and (not has_rival or _is_an_article(written)):
        return None
    # The same digits may be there as a year, or as part of a name or version.
    if stated.relation == "=" and not stated.measure and _written_elsewhere(written, evidence, known):
        return None
    raise _disagreement(written, candidates or known, evidence)


def _other_release(stated: Amount, statement: str, other: Amount, evidence: str) -> bool:
    """Python 3.1 and Python 3.10 are the same number but different versions."""
    mine, theirs = statement[stated.start : stated.end], evidence[other.start : other.end]
    follows_a_name = re.search(r"(?:\b[A-Z]\w+|version|release|\bto|\bin) $", statement[: stated.start])
    both_bare = all(re.fullmatch(r"\d+\.\d*[1-9]0*", each) for each in (mine, theirs))
    return bool(follows_a_name) and both_bare and mine != theirs


def _written_elsewhere(number: str, evidence: str, amounts: Sequence[Amount]) -> bool:
    pattern = rf"(?<![\d.]){re.escape(number)}(?:\.0)*(?!\.?\d|[a-z~]+\d)"
    return bool(re.search(pattern, _blank(evidence, amounts)))


def _wording(mine: Amount, theirs: Amount, statement: str, evidence: str) -> str:
    exact = (mine.value, mine.in_words) == (theirs.value, theirs.in_words)
    # A unit that the evidence leaves out stays in the statement, for the judge to see.
    written, its = statement[mine.start : mine.end], evidence[theirs.start : theirs.end]
    return written if exact or _is_an_article(written) or (mine.measure and not theirs.measure) else its


def _is_an_article(amount: str) -> bool:
    """The "a" of "$5 a month" counts nothing, and often neither does "one"."""
    return amount.lower() == "one" or amount.lower().startswith(("a ", "an "))


def _neighbours(text: str, amount: Amount) -> frozenset[str]:
    return stems(f"{text[max(0, amount.start - 30) : amount.start]} {text[amount.end : amount.end + 30]}")


def _noun(text: str, amount: Amount) -> str:
    return amount.measure or "".join(stems(" ".join(words(text[amount.end : amount.end + 30])[:1])))


def _blank(text: str, figures: Sequence[FigureMention]) -> str:
    letters = list(text)
    for figure in figures:
        letters[figure.start : figure.end] = "_" * (figure.end - figure.start)
    return "".join(letters)


def _disagreement(stated: str, known: Sequence[FigureMention], evidence: str) -> Blocked:
    written = list(dict.fromkeys(evidence[each.start : each.end] for each in known))
    has = ", ".join(written[:4]) or "no such figure"
    return Blocked("wrong_figure", f"the claim says {shorten(stated)}, but the evidence has {has}")
