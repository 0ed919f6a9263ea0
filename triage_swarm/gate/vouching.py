"""What each kind of record can vouch for, whatever its words say."""

import re
from collections.abc import Collection, Sequence

from triage_swarm.evidence.records import Record
from triage_swarm.evidence.scope import platforms_in
from triage_swarm.gate.amounts import find_amounts
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.releases import release_objection
from triage_swarm.gate.statement_kinds import StatementKind
from triage_swarm.gate.versions import parse_version, version_mentions
from triage_swarm.gate.words import shorten, stems

_HELD_BACK = {"prerelease": "is only in a pre-release", "withdrawn": "was withdrawn"}
_COUNTED = re.compile(r" (?:\w+ )?(?:tickets?|customers?|users?|reports?|people)\b", re.I)


def kind_needed(record: Record, statement: str) -> StatementKind | None:
    """Return the only kind of statement that this record can support, or None if it can support any."""
    if record.kind == "ticket":
        return StatementKind.ATTRIBUTED
    if record.kind != "changelog" or record.shipped:
        return None
    # "Added in 2.0rc1" says for itself that this is not a general release.
    names_it = record.held_back == "prerelease" and _names_release(statement, record)
    return None if names_it else StatementKind.NOT_OUT


def objection(statement: str, record: Record, others: list[Record]) -> Blocked | None:
    """Say why this record cannot support the statement, whatever kind it is, or return None if it might."""
    quoted = shorten(record.text)
    if _is_about_another_product(statement, record):
        return Blocked("wrong_product", f"{record.id} is only for {record.applies_to}: {quoted}")
    misplaced = release_objection(statement, record, others) if is_in_a_release(record) else None
    if not misplaced:
        return None
    if record.release or record.shipped:
        return Blocked("wrong_release", f"{misplaced}: {quoted}")
    # Of an entry that is in no release yet, that is the more useful thing to say.
    return _not_a_fact(record)


def kind_objection(statement: str, record: Record, kinds: Collection[StatementKind]) -> Blocked | None:
    """Object if the record supports only one kind of statement, and the judge found this to be another."""
    needed = kind_needed(record, statement)
    return _not_a_fact(record) if needed and needed not in kinds else None


def _not_a_fact(record: Record) -> Blocked:
    quoted = shorten(record.text)
    if record.kind == "ticket":
        reason = f"{record.id} is a ticket, which shows only that a customer says so: {quoted}"
        return Blocked("hearsay", reason)
    state = _HELD_BACK.get(record.held_back, "is not released yet")
    return Blocked("not_released", f"{record.id} {state}: {quoted}")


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
