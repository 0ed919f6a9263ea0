"""Settle by code all that code can settle about one part of a claim, and word what is left for the judge."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from triage_swarm.evidence.records import Record
from triage_swarm.gate.citations import places
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.figures import bind_figures
from triage_swarm.gate.passages import Passage, pick_passage
from triage_swarm.gate.releases import THIS_RELEASE, release_objection, without_releases
from triage_swarm.gate.roles import check_direction
from triage_swarm.gate.standing import bind_ticket_count, objection, without_attribution
from triage_swarm.gate.words import shorten, stems, tidy, words

# When a citation could mean many records, only the closest in wording are tried.
CANDIDATES = 20
_NO_PRODUCT = {
    "changelog",
    "changes",
    "history",
    "news",
    "release",
    "releases",
    "notes",
    "docs",
    "the",
    "new",
}


class Question(NamedTuple):
    """What the judge is asked about one part."""

    part: str
    statement: str
    heading: str
    passage: Passage
    # Everything that the cited records say, of which the passage may be a few sentences.
    context: str

    @property
    def pair(self) -> tuple[str, str]:
        return self.heading + self.passage.text, self.statement


def pick_records(part: str, cited: Sequence[Sequence[Record]]) -> list[Record]:
    """Take one record for each citation. A quote such as "Update dependencies" fits many."""
    wanted = stems(part)

    def best(records: Sequence[Record]) -> Record:
        if len(records) == 1:
            return records[0]
        closest = sorted(records, key=lambda record: -len(wanted & stems(record.text)))
        # The one in the release that the part names may be far down a list of identical entries.
        tied = sum(wanted & stems(each.text) == wanted & stems(closest[0].text) for each in closest[:500])
        return next(
            (each for each in closest[: max(tied, CANDIDATES)] if not _objection(part, each, [])), closest[0]
        )

    return list(dict.fromkeys(map(best, cited)))


def bind(part: str, records: Sequence[Record]) -> Question | None:
    """Return the question for the judge, or None if nothing is left to ask. Raise `Blocked` on a mismatch."""
    if any(is_approved(part, record) for record in records):
        return None
    statement = bind_ticket_count(part, records)
    if statement is None:
        return None
    usable = _usable(statement, records)
    for record in {record.kind: record for record in usable}.values():
        statement = without_attribution(statement, record)
    if entries := [record for record in usable if _has_heading(record)]:
        statement = without_releases(statement, entries)
    context = "\n".join(map(_plain_text, usable))
    names = " ".join(record.source for record in usable)
    try:
        statement = bind_figures(statement, context, names).replace("`", "")
        passage = pick_passage(statement, usable)
        check_direction(statement, passage.text)
    except Blocked as no:
        passage = pick_passage(statement, usable)
        raise Blocked("binds", f"{no.reason} ({places(passage.records)}: {shorten(passage.text)})") from no
    heading = _heading(passage.records[0], _product_named(statement, passage.records[0]))
    # The judge does better when both texts give the release one name.
    releases = {record.release for record in passage.records}
    if len(releases) == 1 and (release := releases.pop()):
        heading, statement = (
            text.replace(THIS_RELEASE, f"version {release}") for text in (heading, statement)
        )
    return Question(part, statement[:1].upper() + statement[1:], heading, passage, f"{names}\n{context}")


def is_approved(text: str, record: Record) -> bool:
    return record.kind == "review" and words(tidy(record.text)) == words(tidy(text))


@lru_cache(maxsize=64)
def _plain_text(record: Record) -> str:
    return f"{record.section}\n{tidy(record.text)}"


def _usable(statement: str, records: Sequence[Record]) -> list[Record]:
    """Drop the records that cannot vouch for the statement. Block it if it leans on one of them."""
    entries = [record for record in records if _has_heading(record)]
    objections = {
        record: _objection(statement, record, [other for other in entries if other != record])
        for record in records
    }
    usable = [record for record, problem in objections.items() if not problem]
    uncovered = stems(statement) - stems(" ".join(record.text for record in usable))
    for record, problem in objections.items():
        # A known issue and its fix word one fault in two ways, so one word of its own is not enough.
        own_words = len(uncovered & stems(record.text))
        leaned_on = record.kind != "ticket" and own_words > (1 if record.kind == "known_issue" else 0)
        if problem and (leaned_on or not usable):
            raise Blocked("binds", f"{problem}: {shorten(record.text)}")
    return usable


def _objection(statement: str, record: Record, others: list[Record]) -> str | None:
    problem = objection(statement, record)
    return problem or (release_objection(statement, record, others) if _has_heading(record) else None)


def _has_heading(record: Record) -> bool:
    return record.kind == "changelog" or (record.kind == "known_issue" and record.release is not None)


def _product_named(statement: str, record: Record) -> str:
    """An entry never names its own product, but its file may: flask.rst, or flask/CHANGES.rst."""
    in_path = set(re.findall(r"(?:^|/)([a-z]{3,})", record.source.lower())) - _NO_PRODUCT
    return next((f"{word} " for word in re.findall(r"\w+", statement) if word.lower() in in_path), "")


def _heading(record: Record, product: str) -> str:
    """Tell the judge what a reader knows from where the record stands."""
    if record.kind == "known_issue":
        return f"Known issue in {THIS_RELEASE}, not fixed yet: "
    if record.kind == "changelog":
        section = f"{record.section}: " if record.section not in record.text else ""
        if record.shipped:
            return f"{product}{'changes' if product else 'Changes'} in {THIS_RELEASE}: {section}"
        return f"Not released yet, coming in the next release: {section}"
    return ""
