"""What each kind of record can vouch for, whatever its words say."""

import re
from collections.abc import Sequence

from triage_swarm.evidence.records import Record
from triage_swarm.gate.amounts import find_amounts
from triage_swarm.gate.claims import Blocked


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_FIX = _pattern(
    r"\b(?:fix(?:e[sd])?|(?:re)?solve[sd]|patche[sd]|correct(?:s|ed)|addressed|repair(?:s|ed)|sorted out"
    r"|no longer|(?:is|are) gone|shipped|went away)\b(?! by \w+ing)"
)
_NOT_YET = _pattern(
    r"\b(?:unreleased|in development|being worked on|is (?:pending|planned|coming|on (?:its|the) way)"
    r"|(?:next|future|upcoming|forthcoming) (?:release|version|update|change|fix)"
    r"|yet to (?:be released|ship))\b"
    r"|(?:\bnot|n't)(?: yet| been)* (?:released|shipped|out|in (?:a|any) release|available yet)\b"
)
_FUTURE = _pattern(r"\bwill be (?:fixed|resolved|added|removed|released|included|available)\b|\d will\b")
_REMOVED = _pattern(r"(?<!\bbe )(?<!\bnot )(?<!n't )(?<!\byet )\b(?:remove[sd]|dropped|drops)\b")
_WORKAROUND = _pattern(r"(?<!\d)(?<!release)(?<!update)(?<!version) (?:fixes|corrects|solves|resolves)\b")
_DENIED = _pattern(
    r"(?:\bno|\bnot|n't|\bnever|\bwithout|\buntil|\bwill|\bto|\bbeing|\bon a)\b(?: \w+){0,2} $"
)
_PEOPLE = r"(?:customers?|users?|people|reporters?|tickets?|clients?|someone)"
_SUBJECT = rf"^(?:[\w-]+ ){{0,3}}?{_PEOPLE}\b(?: (?:are|is|have|has|been|also|all|keep))* "
_SAYS = _pattern(
    rf"{_SUBJECT}(?:(?:says?|said|saying|claim\w*|believe\w*|thinks?|writes?|wrote|state[sd]?)(?: that)?"
    r"|(?:report|mention|complain|note)\w* that) |^according to [^,]{0,40}\b" + _PEOPLE + ", "
)
_REPORTS = _pattern(rf"{_SUBJECT}(?:report|mention|describ|complain)\w*(?: about| of)? ")
_SAID_BY = _pattern(
    r",? \(?(?:according to|(?:as )?per|(?:as )?(?:reported|described|noted) (?:by|in)|based on)"
    rf" (?:\w+ )?{_PEOPLE}(?: reports?| feedback)?\)?(?=\.?$)|, {_PEOPLE} (?:say|report)(?=\.?$)"
)
_EXPERIENCES = _pattern(
    rf"{_SUBJECT}(?:experienc|encounter|see|fac|ask|request|want|need|unable|cannot|can't|could not|having"
    r"|trouble|get(?:ting)? an? error|(?:being |were |was )?(?:charged|billed)|los[eit])"
)
_SOURCE_NAMES = {
    "changelog": "change ?log|release notes",
    "known_issue": "known issues?(?: list| page)?",
    "page": "help (?:pages?|articles?|cent(?:er|re))|documentation|docs",
}
_STATES = r"(?:says?|states?|notes?|shows?|confirms?|reports?)(?: that)?"
_ASIDE = _pattern(r"[;(]|[.!?] |, (?:and|but|which|so|though)\b| (?:but|which|although) ")
_COUNTED = _pattern(r" (?:\w+ )?(?:tickets?|customers?|users?|reports?|people)\b")
_ONLY_A_COUNT = _pattern(r" tickets? reports? this\.?")


def objection(statement: str, record: Record) -> str | None:
    """Say why this record cannot support the statement, or return None if it might."""
    if record.kind == "ticket" and not _is_attributed(statement):
        return f"{record.id} is a ticket, which shows only that a customer says so"
    if record.kind == "known_issue" and asserts_fix(_without_workaround(statement, record)):
        return f"{record.id} is a known issue, which cannot show that something is fixed"
    if record.kind == "changelog":
        not_yet = _NOT_YET.search(statement)
        if not record.shipped and not (not_yet or _FUTURE.search(statement)):
            return f"{record.id} is not released yet"
        if record.shipped and not_yet and not _NOT_YET.search(record.text):
            return f"{record.id} is already released"
        if _REMOVED.search(statement) and _only_deprecates(record):
            return f"{record.id} deprecates this, and does not remove it"
    return None


def asserts_fix(statement: str) -> bool:
    return any(
        not _DENIED.search(statement, max(0, fix.start() - 40), fix.start())
        and not (fix[0].lower() == "fix" and _NOT_YET.search(statement))
        and not (
            fix[0].lower() == "no longer" and re.match(r" (?:work|open|load|sync)", statement[fix.end() :])
        )
        for fix in _FIX.finditer(statement)
    )


def bind_ticket_count(statement: str, records: Sequence[Record]) -> str | None:
    """Check "7 tickets report ..." against the distinct tickets cited.

    Return the statement without its count, or None if the count was all that it said.
    """
    tickets = len({record.id for record in records if record.kind == "ticket"})
    count = next(find_amounts(statement), None)
    if not count or len(statement[: count.start].split()) > 2 or not _COUNTED.match(statement, count.end):
        return statement
    only_a_count = count.start == 0 and _ONLY_A_COUNT.fullmatch(statement, count.end)
    if not tickets and not only_a_count:
        return statement
    if not count.follows_from(count._replace(value=tickets, relation="=", low=None)):
        stated = statement[count.start : count.end]
        raise Blocked("binds", f"the claim counts {stated}, but the distinct tickets cited are {tickets}")
    return None if only_a_count else (statement[: count.start] + statement[count.end :].lstrip())


def _reported_speech(statement: str) -> str:
    """Return what the customers are said to say. That tickets come from customers needs no judge."""
    lead_in = _SAYS.match(statement) or _REPORTS.match(statement)
    return statement[lead_in.end() :] if lead_in else _SAID_BY.sub("", statement)


def without_attribution(statement: str, record: Record) -> str:
    """Take out "According to the changelog", when that is what the record is. The judge cannot know."""
    if record.kind == "ticket":
        return _reported_speech(statement)
    source = _SOURCE_NAMES.get(record.kind, "review")
    lead_in = (
        rf"^(?:according to|per) (?:the|our|a) (?:{source}), |^(?:the|our|a) (?:{source}) (?:{_STATES}) "
    )
    return re.sub(rf"{lead_in}|,? according to the (?:{source})", "", statement, flags=re.IGNORECASE)


def _only_deprecates(record: Record) -> bool:
    text = re.sub(r"\b(?:be|for|will) (?:remov|dropp?)\w*", "", record.text.lower())
    removes = re.search(r"remov|drop|delet|no longer|any ?more", text) or record.section.lower() == "removed"
    return "deprecat" in text and not removes


def _without_workaround(statement: str, record: Record) -> str:
    """A known issue may itself say that restarting "fixes" it."""
    return _WORKAROUND.sub("", statement) if _WORKAROUND.search(record.text) else statement


def _is_attributed(statement: str) -> bool:
    if _SAYS.match(statement):
        # In "They say it crashes, which was fixed", the fix is the writer's own claim.
        return not any(asserts_fix(aside) for aside in _ASIDE.split(_reported_speech(statement))[1:])
    reported = _REPORTS.match(statement) or _EXPERIENCES.match(statement) or _SAID_BY.search(statement)
    return bool(reported) and not asserts_fix(re.sub(r"no longer", "not", statement))
