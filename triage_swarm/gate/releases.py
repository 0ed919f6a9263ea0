"""Bind the release and date that a statement names to the heading above a changelog entry."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from packaging.version import Version

from triage_swarm.evidence.records import Record
from triage_swarm.evidence.scope import product_words
from triage_swarm.gate.amounts import find_amounts
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.dates import DateMention, Days, date_mentions
from triage_swarm.gate.figures import FigureMention, Rewording, relation_to, reword
from triage_swarm.gate.versions import VersionMention, parse_version, version_mentions
from triage_swarm.gate.words import FUNCTION_WORDS, stems

_CHANGED = (
    r"(?:fixe[sd]|resolve[sd]|add(?:s|ed)|introduce[sd]|remove[sd]|dropped|deprecated|shipped|landed|arrived"
    r"|released|came (?:in|with)|appeared|patched|corrected|addressed)"
)
_BOUNDS = {
    "<=": "by|no later than|(?:or|and) (?:earlier|older|before)",
    "<": "before|prior to|earlier than|older than|ahead of|until",
    ">": "after|later than|newer than",
    ">=": "between",
}
# The words before a version that only introduce it: "in a release before Larkpad version ".
_LEAD_IN = re.compile(
    rf"(?:\b(?:(?:in |with )?(?:an? |some |any )?(?:release|version)s? )?(?:{'|'.join(_BOUNDS.values())}) )?"
    r"(?:\b(?:the|an?) )?"
    r"(?:(?P<name>(?<![^\s(])`?(?!(?:version|release)\b)[a-z@][\w@/-]*`?(?: package)?)(?:'s)? )??"
    r"(?:\b(?:version|release) )?$",
    re.IGNORECASE,
)
_NOT_A_NAME = re.compile(r"(?:ed|ing|^since|^runs?|^install|^use|^need|^requires?)$", re.IGNORECASE)
_TRAILER = re.compile(
    r"(?: (?P<series>series|line)\b| release\b| update\b)?"
    r"(?: (?:or|and) (?:earlier|older|before|later|newer|above|up)\b(?! \w+ed\b)| onwards?\b)?",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    rf"\b({_CHANGED} (?:in|with|by)|as of|since|starting (?:in|with)|upgrad\w+ to) [^.]{{0,20}}$",
    re.IGNORECASE,
)
_DATE_LEAD_IN = re.compile(
    r"(?:(?:, | \()(?:which |that )?(?:was )?(?:released|published|dated|shipped|out|came out)? ?)?"
    r"(?:\bback )?(?:\b(?:on|in|of|from|dated|during) )?(?:the (?=\d))?$",
    re.IGNORECASE,
)
_BETWEEN_RELEASES = re.compile(r"(?:[,;]| (?=and |but |while |whereas |then ))")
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


def without_releases(statement: str, records: list[Record]) -> tuple[str, list[str | None]]:
    """Take out the releases and dates that code has bound. Also return the release that each stood for."""
    mentions = find_mentions(statement, records)
    named: list[str | None] = []
    for mention in mentions:
        fitting = next((record for record in records if _fits(mention, record)), None)
        if fitting is None:
            said = statement[mention.figure.start : mention.figure.end]
            raise Blocked("wrong_release", f"the claim says {said}, and cites no entry from then")
        if THIS_RELEASE in mention.rewording.text:
            named.append(fitting.release)
    text = reword(statement, [mention.rewording for mention in mentions])
    text = re.sub(
        rf"(?i)(?:the release|{THIS_RELEASE}),? (?:in |of )?{THIS_RELEASE}",
        THIS_RELEASE,
        " ".join(text.split()),
    )
    # The judge reads "since" and "already" as claims about other releases.
    text = re.sub(rf"(?i)\b(?:since|as of|starting (?:with|in|from)) (?={THIS_RELEASE})", "in ", text)
    if any(mention.relation in {"<", "<="} for mention in mentions):
        text = text.replace(" already", "")
    return re.sub(r" \( ?\)| (?=[,.](?: |$))|,(?=[,.])", "", text).lstrip(", "), named


def with_releases(statement: str, releases: list[str | None]) -> str:
    """Put the releases back as the judge is told them. It does better when both texts use one name."""
    for release in filter(None, releases):
        statement = statement.replace(THIS_RELEASE, f"version {release}", 1)
    return statement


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
    taken: list[FigureMention] = [*dates, *(amount for amount in find_amounts(statement) if amount.measure)]
    for mention in _version_mentions(statement, records, text):
        if not any(each.start <= mention.figure.start < each.end for each in taken):
            mentions.append(mention)
    return _without_overlaps(mentions)


def _version_mentions(statement: str, records: list[Record], text: str) -> Iterator[Mention]:
    releases = {parse_version(record.release or "") for record in records}
    quoted = {each.version for each in version_mentions(text)}
    names_our_release = any(each.version in releases for each in version_mentions(statement))
    product = stems(" ".join(record.source.rpartition(".")[0] for record in records))
    for figure in version_mentions(statement):
        lead_in = _LEAD_IN.search(statement, max(0, figure.start - 70), figure.start)
        trailer = _TRAILER.match(statement, figure.end)
        assert lead_in and trailer, "every piece of these patterns is optional"
        name = lead_in["name"] or ""
        is_name = bool(name) and name.lower() not in FUNCTION_WORDS and not _NOT_A_NAME.search(name)
        ours, in_entry = figure.version in releases, figure.version in quoted
        # In "Python 3.9", the version belongs to something that the entry talks about.
        if is_name and stems(name) & stems(text) - product and (in_entry or not ours):
            continue
        if (
            in_entry
            and not ours
            and (names_our_release or not _is_credited(statement, figure, lead_in.start(), text))
        ):
            continue
        # The name before a release is dropped as the product's own, unless the changelog covers several.
        may_differ = any(product_words(each.applies_to) for each in records if not each.applies_to.isalpha())
        start = lead_in.end("name") + 1 if name and (may_differ or not is_name) else lead_in.start()
        figure = figure._replace(series=figure.series or bool(trailer["series"]))
        yield _version_mention(statement, figure, Rewording(start, trailer.end(), THIS_RELEASE), ours)


def _version_mention(statement: str, figure: VersionMention, span: Rewording, ours: bool) -> Mention:
    before, phrase = statement[: span.start], statement[span.start : span.end]
    if other := re.search(r"(?:, not|,? rather than|,? instead of)(?: in)? $", before):
        return Mention(figure, "<>", Rewording(other.start(), span.end, ""))
    if re.search(r"\bbetween [^;]{3,24} and $", before):
        return Mention(figure, "<=", Rewording(span.start - len("and "), span.end, ""))
    relation = next(
        (sign for sign, words in _BOUNDS.items() if re.search(rf"\b(?:{words})\b", phrase, re.I)), "="
    )
    # "Added before 2.0" dates the change. "Before 2.0 it crashed" says that 2.0 changed it.
    dates_a_change = re.search(rf"\b(?:{_CHANGED}|already|available)\b", statement, re.IGNORECASE)
    if "until" in phrase.lower() or (relation == "<" and ours and not dates_a_change):
        return Mention(figure, "=", span._replace(text=f"before {THIS_RELEASE}"))
    if relation == ">" and ours and not dates_a_change:
        return Mention(figure, "=", span._replace(text=f"as of {THIS_RELEASE}"))
    # "In all versions after 1.0" and "in 2.0 and earlier" speak of other releases, so their words stay.
    if re.search(r"\b(?:versions|releases) ", phrase, re.I) or (relation == "<=" and " and " in phrase):
        return Mention(figure, relation, span._replace(text=phrase))
    has_own_preposition = relation == "=" or re.search(r" (?:or|and) \w+$", phrase)
    return Mention(
        figure, relation, span if has_own_preposition else span._replace(text=f"in {THIS_RELEASE}")
    )


def _is_credited(statement: str, figure: VersionMention, start: int, text: str) -> bool:
    """Tell "fixed in 2.3" from "a regression in 2.3", when the entry itself names 2.3."""
    if credit := _CREDIT.search(statement, 0, figure.start):
        return not re.search(rf"\b{credit[1]} \D{{0,20}}{figure.version.base_version}", text, re.IGNORECASE)
    is_the_subject = re.match(rf" {_CHANGED}", statement[figure.end :])
    return statement[:start].lower() in {"", "in "} or bool(is_the_subject)


def _date_mention(statement: str, date: DateMention) -> Mention:
    relation, start = relation_to(statement, date)
    lead_in = _DATE_LEAD_IN.search(statement, max(0, start - 40), start)
    assert lead_in, "every piece of the pattern is optional"
    closer = {",": ",", " ": ")"}.get(lead_in[0][:1], "")
    end = date.end
    if statement.startswith(closer, end):
        end += len(closer)
    return Mention(date, relation, Rewording(lead_in.start(), end, ""))


def _is_a_quantity(statement: str, date: DateMention) -> bool:
    """Tell "2048 bytes" from "in 2024" and "the 2024 release"."""
    if not statement[date.start : date.end].isdecimal():
        return False
    lead_in = r"\b(?:in|since|before|after|by|between|and|during|from|of|early|late|mid)[ -]$|\($"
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
    for earlier, later in pairwise(mentions):
        breaks = list(_BETWEEN_RELEASES.finditer(statement, earlier.rewording.end, later.figure.start))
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
    release = parse_version(record.release or "")
    if release is None:
        return False
    # A candidate's changes come out in the final release. Until they do, vouching.py has the claim say so.
    is_its_final = release.is_prerelease and mention.figure.fits(Version(release.base_version))
    return (is_its_final and mention.relation == "=") or mention.figure.fits(release, mention.relation)
