"""What each kind of record can vouch for, whatever its words say."""

import re
from collections.abc import Collection, Sequence

from triage_swarm.evidence.records import Record
from triage_swarm.evidence.scope import platforms_in
from triage_swarm.gate.amounts import find_amounts
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.releases import release_objection
from triage_swarm.gate.versions import parse_version, version_mentions
from triage_swarm.gate.wording import Wording
from triage_swarm.gate.words import shorten, stems

_HELD_BACK = {"prerelease": "is only in a pre-release", "withdrawn": "was withdrawn"}
_COUNTED = re.compile(r" (?:\w+ )?(?:tickets?|customers?|users?|reports?|people)\b", re.I)


def wording_needed(record: Record, statement: str) -> Wording | None:
    """Return what a statement must be like if this record is to support it, or None if anything goes."""
    if record.kind == "ticket":
        return Wording.ATTRIBUTED
    if record.kind != "changelog" or record.shipped:
        return None
    # "Added in 2.0rc1" says for itself that this is not a general release.
    names_it = record.held_back == "prerelease" and _names_release(statement, record)
    return None if names_it else Wording.NOT_OUT


def objection(
    statement: str, record: Record, others: list[Record], wordings: Collection[Wording]
) -> Blocked | None:
    """Say why this record cannot support the statement, or return None if it might."""
    quoted = shorten(record.text)
    if _is_about_another_product(statement, record):
        return Blocked("wrong_product", f"{record.id} is only for {record.applies_to}: {quoted}")
    misplaced = release_objection(statement, record, others) if is_in_a_release(record) else None
    # Of an entry that is in no release yet, that is the more useful thing to say.
    if misplaced and (record.release or record.shipped):
        return Blocked("wrong_release", f"{misplaced}: {quoted}")
    needed = wording_needed(record, statement)
    if not misplaced and (needed is None or needed in wordings):
        return None
    if record.kind == "ticket":
        return Blocked(
            "hearsay", f"{record.id} is a ticket, which shows only that a customer says so: {quoted}"
        )
    return Blocked(
        "not_released", f"{record.id} {_HELD_BACK.get(record.held_back, 'is not released yet')}: {quoted}"
    )


def is_in_a_release(record: Record) -> bool:
    return record.kind == "changelog" or (record.kind == "known_issue" and record.release is not None)


def without_count(statement: str, cited: Sequence[Record]) -> str:
    """Check "7 tickets report ..." against the distinct tickets cited, and return what else it says."""
    tickets = len({record.id for record in cited if record.kind == "ticket"})
    count = next(find_amounts(statement), None)
    if not count or len(statement[: count.start].split()) > 2 or not _COUNTED.match(statement, count.end):
        return statement
    rest = statement[: count.start] + statement[count.end :].lstrip()
    is_only_a_count = stems(rest) == stems("tickets report")
    if not tickets and not is_only_a_count:
        return statement
    if not count.follows_from(count._replace(value=tickets, relation="=", low=None)):
        stated = statement[count.start : count.end]
        raise Blocked(
            "wrong_figure", f"the claim counts {stated}, but the distinct tickets cited are {tickets}"
        )
    return "" if is_only_a_count else rest


def _is_about_another_product(statement: str, record: Record) -> bool:
    """Platforms and package names have one exact answer. Other names are left to the judge."""
    own = f"{record.applies_to} {record.text}"
    for names_in in (platforms_in, _packages_in):
        named = names_in(statement)
        if (
            named
            and names_in(record.applies_to)
            and not named & (names_in(own) | names_in(record.applies_to))
        ):
            return True
    return False


def _packages_in(text: str) -> set[str]:
    return set(re.findall(r"@[\w.-]+/[\w-]+", text))


def _names_release(statement: str, record: Record) -> bool:
    release = parse_version(record.release or "")
    named = [mention.version for mention in version_mentions(statement)]
    return release is not None and release.is_prerelease and release in named
