"""Bind the release and date that a statement names to the heading above a changelog entry."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from packaging.version import Version

from triage_swarm.evidence.records import Record
from triage_swarm.gate.amounts import find_amounts
from triage_swarm.gate.dates import DateMention, Days, date_mentions
from triage_swarm.gate.figures import Rewording, date_relation, reword
from triage_swarm.gate.versions import VersionMention, parse_version, version_mentions
from triage_swarm.gate.words import FUNCTION_WORDS, stems

_CHANGED = (
    r"(?:fixe[sd]|resolve[sd]|add(?:s|ed)|introduce[sd]|remove[sd]|dropped|deprecated|shipped|landed|arrived"
    r"|released|came|appeared|patched|corrected|addressed)"
)
_LEAD_IN = re.compile(
    r"(?:\b(?:(?:in |with )?(?:an? |some |any )?(?:release|version)s? )?"
    r"(?:(?P<before>before|prior to|earlier than|older than|ahead of)|(?P<after>after|later than|newer than)"
    r"|(?P<by>by|no later than)|(?P<between>between)|(?P<until>until)) )?"
    r"(?:\bthe )?(?:(?P<name>(?<![^\s(])`?(?!(?:version|release)\b)[a-z@][\w@/-]*`?(?: package)?)(?:'s)? )??"
    r"(?:\b(?:version|release) )?$",
    re.IGNORECASE,
)
_TRAILER = re.compile(
    r"(?: (?P<series>series|line)| release| update)?"
    r"(?: (?:or|and) (?:(?P<by>earlier|older|before)|later|newer|above|up)| onwards?)?\b",
    re.IGNORECASE,
)
_DATE_LEAD_IN = re.compile(
    r"(?:(?:, | \()(?:which |that )?(?:was )?(?:released|published|dated|shipped|out|came out)? ?)?"
    r"(?:\bback )?(?:\b(?:on|in|of|from|dated|during) )?(?:the (?=\d))?$",
    re.IGNORECASE,
)
_CLAUSE_BREAK = re.compile(r"(?:[,;]| (?=and |but |while |whereas |then ))")
THIS_RELEASE = "this release"


class Mention(NamedTuple):
    """A release or date in a statement, with the words around it that only say so."""

    figure: VersionMention | DateMention
    relation: str
    rewording: Rewording


def release_objection(statement: str, record: Record, others: list[Record]) -> str | None:
    """Say how the statement misplaces this entry, or return None. `others` are cited beside it."""
    mentions = find_mentions(statement, [record, *others])
    for kind in (VersionMention, DateMention):
        stated = [mention for mention in mentions if isinstance(mention.figure, kind)]
        for mention in _about(record, stated, statement, others):
            if not _fits(mention, record):
                said = statement[mention.figure.start : mention.figure.end]
                bound = {"<": "before ", ">": "after ", "<=": "by "}.get(mention.relation, "")
                if kind is DateMention:
                    has = f"is dated {record.date}" if record.date else "has no date"
                else:
                    has = f"is under {record.release}" if record.release else "is under no release"
                return f"the claim says {bound}{said}, but {record.id} {has}"
    return None


def without_releases(statement: str, records: list[Record]) -> str:
    """Take out the releases and dates that code has bound, so that the judge sees only what changed."""
    text = reword(statement, [mention.rewording for mention in find_mentions(statement, records)])
    text = re.sub(
        rf"(?:the release|{THIS_RELEASE}),? (?:in )?{THIS_RELEASE}", THIS_RELEASE, " ".join(text.split())
    )
    return re.sub(r" \( ?\)| (?=[,.](?: |$))|,(?=[,.])", "", text).lstrip(", ")


def find_mentions(statement: str, records: list[Record]) -> list[Mention]:
    """Return the versions and dates that are about a release, rather than quoted from an entry."""
    text = " ".join(record.text for record in records)
    quoted_dates = [days for date in date_mentions(text) for days in date.readings]
    dates = list(date_mentions(statement))
    mentions = [
        _date_mention(statement, date)
        for date in dates
        if not any(date.fits(days) for days in quoted_dates) and not _is_a_quantity(statement, date)
    ]
    taken = [*dates, *(amount for amount in find_amounts(statement) if amount.measure)]
    for mention in _version_mentions(statement, records, text):
        if not any(each.start <= mention.figure.start < each.end for each in taken):
            mentions.append(mention)
    return _without_overlaps(mentions)


def _version_mentions(statement: str, records: list[Record], text: str) -> Iterator[Mention]:
    releases = {parse_version(record.release or "") for record in records}
    quoted = {each.version for each in version_mentions(text)}
    product = stems(" ".join(str(PurePath(record.source).with_suffix("")) for record in records))
    in_range = False
    for figure in version_mentions(statement):
        lead_in = _LEAD_IN.search(statement, max(0, figure.start - 70), figure.start)
        trailer = _TRAILER.match(statement, figure.end)
        assert lead_in, "every piece of the pattern is optional"
        name = lead_in["name"] or ""
        is_name = (
            bool(name)
            and name.lower() not in FUNCTION_WORDS
            and not re.search(r"(?:ed|ing|since)$", name, re.I)
        )
        names_something_else = is_name and bool(stems(name) & stems(text)) and not stems(name) & product
        ours = figure.version in releases
        if names_something_else and (figure.version in quoted or not ours):
            continue
        if (
            figure.version in quoted
            and not ours
            and not _is_credited(statement, figure, lead_in.start(), text)
        ):
            continue
        start = lead_in.end("name") + 1 if name and not is_name else lead_in.start()
        end = trailer.end() if trailer else figure.end
        relation, wording = _relation(lead_in, trailer, statement)
        if in_range:
            relation, wording, start = "<=", "", statement.rfind(" and", 0, figure.start)
        in_range = bool(lead_in["between"]) and statement.startswith(" and ", end)
        figure = figure._replace(series=figure.series or bool(trailer and trailer["series"]))
        yield Mention(figure, relation, Rewording(start, end, wording))


def _relation(lead_in: re.Match[str], trailer: re.Match[str] | None, statement: str) -> tuple[str, str]:
    # "Added before 2.0" dates the change. "Before 2.0 it crashed" says that 2.0 changed it.
    dates_a_change = re.search(rf"\b(?:{_CHANGED}|already|available)\b", statement, re.IGNORECASE)
    if lead_in["until"] or (lead_in["before"] and not dates_a_change):
        return "=", f"before {THIS_RELEASE}"
    if lead_in["after"] and re.search(r"\b(?:upgrad|updat|install)", lead_in[0], re.IGNORECASE):
        return "=", THIS_RELEASE
    for group, relation in {"before": "<", "after": ">", "by": "<=", "between": ">="}.items():
        if lead_in[group]:
            return relation, f"in {THIS_RELEASE}"
    return "<=" if trailer and trailer["by"] else "=", THIS_RELEASE


def _is_credited(statement: str, figure: VersionMention, start: int, text: str) -> bool:
    """Tell "fixed in 2.3" from "a regression in 2.3", when the entry itself names 2.3."""
    credit = re.search(
        rf"\b({_CHANGED}) (?:in|with|by)\b[^.]{{0,20}}$", statement[: figure.start], re.IGNORECASE
    )
    if credit:
        return not re.search(
            rf"\b{credit[1]} (?:in|with|by) \D{{0,20}}{re.escape(figure.version.base_version)}", text, re.I
        )
    return statement[:start].lower() in {"", "in ", "as of ", "since "} or bool(
        re.match(rf" {_CHANGED}", statement[figure.end :])
    )


def _date_mention(statement: str, date: DateMention) -> Mention:
    relation, start = date_relation(statement, date)
    lead_in = _DATE_LEAD_IN.search(statement, max(0, start - 40), start)
    assert lead_in, "every piece of the pattern is optional"
    closer = {",": ",", " ": ")"}.get(lead_in[0][:1], "")
    end = date.end + (bool(closer) and statement.startswith(closer, date.end))
    return Mention(date, relation, Rewording(lead_in.start(), end, ""))


def _is_a_quantity(statement: str, date: DateMention) -> bool:
    """Tell "2048 bytes" from "in 2024" and "the 2024 release"."""
    if not statement[date.start : date.end].isdecimal():
        return False
    lead_in = r"\b(?:in|since|before|after|by|during|from|of|early|late|mid)[ -]$|\($"
    return not re.search(lead_in, statement[: date.start], re.IGNORECASE) and not statement.startswith(
        " release", date.end
    )


def _without_overlaps(mentions: list[Mention]) -> list[Mention]:
    ordered: list[Mention] = []
    for mention in sorted(mentions, key=lambda each: each.figure.start):
        start = max(mention.rewording.start, ordered[-1].rewording.end if ordered else 0)
        ordered.append(mention._replace(rewording=mention.rewording._replace(start=start)))
    return ordered


def _about(record: Record, mentions: list[Mention], statement: str, others: list[Record]) -> list[Mention]:
    """In "1.0 added A, and 2.0 added B", return the mentions in the clause that is about this record."""
    if len(mentions) < 2 or not others:
        return mentions
    edges = [0]
    for earlier, later in zip(mentions, mentions[1:], strict=False):
        breaks = list(_CLAUSE_BREAK.finditer(statement, earlier.rewording.end, later.figure.start))
        joins = [each for each in breaks if not each[0].startswith(",")] or breaks
        edges.append(joins[-1].start() if joins else later.rewording.start)
    own = stems(record.text) - stems(" ".join(other.text for other in others))
    clauses = [stems(statement[start:end]) for start, end in zip(edges, [*edges[1:], None], strict=True)]
    ranked = zip(clauses, mentions, strict=True)
    return [max(ranked, key=lambda each: (len(each[0] & own), _fits(each[1], record)))[1]]


def _fits(mention: Mention, record: Record) -> bool:
    if isinstance(mention.figure, DateMention):
        return record.date is not None and mention.figure.fits(
            Days(record.date, record.date), mention.relation
        )
    actual, stated = parse_version(record.release or ""), mention.figure.version
    if actual is None:
        return False
    if mention.figure.series:
        actual = Version(".".join(map(str, actual.release[: len(stated.release)])))
    return ("=" if actual == stated else "<" if actual < stated else ">") in mention.relation
