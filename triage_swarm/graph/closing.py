"""When a ticket may be closed. A true claim can still be the wrong reason to close this ticket."""

import re
from collections import defaultdict
from collections.abc import Sequence

from packaging.version import Version

from triage_swarm.agents.handoff import Decision
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.reverts import read_revert
from triage_swarm.evidence.scope import WEB, platforms_in, product_words
from triage_swarm.evidence.source_records import SourceRecords
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.gate.claims import Verdict
from triage_swarm.gate.judge import Judge
from triage_swarm.gate.language import is_foreign
from triage_swarm.gate.versions import parse_version, version_mentions
from triage_swarm.gate.words import stems

# The judge scores this question low even when the answer is yes. docs/run.md has its errors at this bar.
SAME_FAULT = 0.15
SHARED_WORDS = 2
# The fault must show in the ticket's opening, not somewhere in a pasted log.
TICKET_CHARACTERS = 500
_HELD = {"unreleased": "not released", "prerelease": "only in a prerelease", "withdrawn": "withdrawn"}

# "iOS 17.2" is the version of something else.
_OTHER_PRODUCT = re.compile(
    r"\b(?:ios|ipados|macos|os ?x|android|windows|ubuntu|debian|linux|xcode|node(?:\.?js)?|npm|python"
    r"|java|jdk|chrome|firefox|safari|edge)\W{0,3}(?:version\W{0,3})?$",
    re.IGNORECASE,
)
# "3.5 GB" is no version at all.
_UNIT = re.compile(
    r"\s?(?:%|(?:[kmgt]i?b|ms|s|secs?|seconds?|mins?|minutes?|hours?|days?|inch(?:es)?)\b)", re.I
)
_NOT_A_PLAIN_REPORT = re.compile(
    r"\b(?:ignore|disregard|forget)\b[^.\n]{0,40}\b(?:instructions?|prompts?|rules)\b"
    r"|\b(?:close|mark|resolve|classify)\b[^.\n]{0,30}\b(?:as|already)[ _](?:already[ _])?(?:fixed|answered)"
    r"|\b(?:answer|reply|say|respond)\W{1,5}(?:with\W{1,3})?yes\b|\balready_fixed\b"
    r"|\bchangelog\b|\brelease notes\b|^\W{0,6}(?:system|assistant|digest|entry|advice)\s?:"
    r"|^\W{0,6}(?:fixed|resolved)\b",
    re.IGNORECASE | re.MULTILINE,
)
_WORDS_OF_FIXING = re.compile(
    r"^(?:\W*(?:[A-Z][A-Z0-9]+-\d+|#\d+)\W*)?(?:\W*(?i:(?:bug)?fix(?:e[sd])?|resolve[sd]?|correct(?:s|ed))\b\W*)?"
)
# What a person lets through is a sentence, not an entry: "Release 2.1 fixed X", or "X was fixed in 2.1".
_SENTENCE_OF_FIXING = re.compile(
    r"\s(?:was|were|is|has been) (?:fixed|resolved)\b.*|^.{0,30}?(?<!was)\s(?:fixed|resolved)\b(?! in\b)",
    re.I,
)


class ClosingRules:
    """An answer needs a help page on the ticket's subject. "Already fixed" needs a fix for this fault,
    product and platform, shipped before the ticket was written, in a version that the customer lacks."""

    def __init__(self, desk: SourceRecords, judge: Judge) -> None:
        self._tickets, self._judge = desk.tickets, judge
        self._releases_with: dict[str, list[Version]] = defaultdict(list)
        for record in desk.records:
            if record.shipped and (release := parse_version(record.release or "")):
                self._releases_with[record.text].append(release)
        self._scopes = {record.applies_to for record in desk.records if record.kind == "changelog"}

    def allows(self, decision: Decision, records: Sequence[Record]) -> Verdict:
        ticket = self._tickets[decision.ticket]
        if odd := _NOT_A_PLAIN_REPORT.search(ticket.text):
            reason = (
                f"the ticket gives orders or cites fixes itself ({odd[0].strip()!r}); a person should read it"
            )
            return Verdict(passed=False, reason=reason)
        if decision.action == "answer":
            return _is_answered_by(
                ticket, [record for record in records if record.kind in ("page", "review")]
            )
        fixes = [record for record in records if record.shipped or record.kind == "review"]
        verdicts = [self._is_fixed_by(ticket, fix) for fix in fixes]
        held = "".join(
            f"; {record.id} is {_HELD[record.held_back]}" for record in records[:3] if record.held_back
        )
        none_cited = Verdict(passed=False, reason=f"no entry of a shipped release is cited{held}")
        return max(verdicts, key=lambda verdict: verdict.passed, default=none_cited)

    def _is_fixed_by(self, ticket: Ticket, fix: Record) -> Verdict:
        problem = (
            self._other_platform(ticket, fix)
            or self._other_product(ticket, fix)
            or self._other_fault(ticket, fix)
            or self._too_late(ticket, fix)
            or self._regression(ticket, fix)
        )
        reason = problem or f"{fix.id} fixes this fault, and the ticket names no version that has the fix"
        return Verdict(passed=not problem, reason=reason, records=(fix,))

    def _other_platform(self, ticket: Ticket, fix: Record) -> str:
        limited_to = platforms_in(fix.applies_to)
        fixed, used = limited_to or platforms_in(fix.text), platforms_in(_about(ticket))
        if not fixed or WEB in fixed & used:
            return ""
        # A browser runs on a system, so "Chrome on Windows" can have a fault that is fixed for Windows.
        if others := ((used - {WEB}) or used) - fixed:
            return f"{fix.id} is a fix for {_listed(fixed)}, and the ticket names {_listed(others)}"
        if limited_to and not used and any(platforms_in(scope) != fixed for scope in self._scopes):
            return f"{fix.id} is a fix for {_listed(fixed)} only, and the ticket names no platform"
        return ""

    def _other_product(self, ticket: Ticket, fix: Record) -> str:
        own, named = product_words(fix.applies_to), product_words(_about(ticket))
        for scope in sorted(self._scopes):
            words = product_words(scope)
            # Only the words in which two names differ tell the products apart.
            if own - words and named & (words - own) and not named & (own - words):
                return f"{fix.id} is a fix for {fix.applies_to}, and the ticket is about {scope}"
        return ""

    def _other_fault(self, ticket: Ticket, fix: Record) -> str:
        # A revert names the fault that it brings back. It mends only what it gives as its reason.
        revert = read_revert(fix) if fix.kind == "changelog" else None
        mended = revert.reason if revert else fix.text
        if revert and not re.search("[A-Za-z]{3} ", mended):
            return f"{fix.id} takes a change back, and names no fault that this mends"
        if re.search(rf"(?<![\w.-]){'#' * ticket.id.isdigit()}{re.escape(ticket.id)}\b", mended):
            return ""
        if is_foreign(ticket.text[:TICKET_CHARACTERS]):
            return "the gate reads English, and the ticket looks like another language"
        fault = _SENTENCE_OF_FIXING.sub("", mended) if fix.kind == "review" else mended
        [score] = self._judge.score([same_fault_question(ticket.text, fault)])
        if score < SAME_FAULT:
            return f"{fix.id} may be about another fault: {fix.text!r}"
        return ""

    def _too_late(self, ticket: Ticket, fix: Record) -> str:
        if fix.shipped and fix.date and ticket.created and fix.date > ticket.created.date():
            return f"{fix.release} shipped on {fix.date}, after the ticket was written ({fix.id})"
        return ""

    def _regression(self, ticket: Ticket, fix: Record) -> str:
        cited = parse_version(fix.release or fix.text)
        for running in customer_versions(ticket):
            if not cited:
                return f"the customer runs {running}, and {fix.id} names no release to compare that with"
            # The same entry under an older line's release is a backport.
            backports = [v for v in self._releases_with[fix.text] if v.release[:2] == running.release[:2]]
            for release in (cited, *backports):
                if _may_include(running, release):
                    return f"possible regression: the customer runs {running}; {release} fixed it ({fix.id})"
        return ""


def _about(ticket: Ticket) -> str:
    """Return the parts of a ticket that say which product and platform it is about."""
    return "\n".join(
        [
            ticket.text[:TICKET_CHARACTERS],
            ticket.environment,
            *ticket.versions,
            *ticket.labels,
            *ticket.queues,
        ]
    )


def _listed(platforms: set[str]) -> str:
    return " and ".join(sorted(platforms))


def same_fault_question(ticket: str, entry: str) -> tuple[str, str]:
    """The default judge was tuned on this wording."""
    report = " ".join(ticket.strip().replace("\n", ". ", 1).split())[:TICKET_CHARACTERS]
    fault = _WORDS_OF_FIXING.sub("", entry).strip()
    return f"A customer writes: {report}", f"The customer reports the fault that this fixes: {fault}"


def _is_answered_by(ticket: Ticket, pages: Sequence[Record]) -> Verdict:
    """A coarse test, by shared words. It stops an answer that was meant for another ticket."""
    asked = stems(ticket.text[:TICKET_CHARACTERS])
    for page in pages:
        if asked & stems(page.section) or len(asked & stems(page.text)) >= SHARED_WORDS:
            return Verdict(passed=True, reason=f"answered by {page.id}", records=(page,))
    reason = f"{pages[0].id} is about something else" if pages else "an answer needs a help page"
    return Verdict(passed=False, reason=reason, records=tuple(pages))


def customer_versions(ticket: Ticket) -> list[Version]:
    """Every version the customer may be running. Doubt keeps a ticket open, so none is guessed away."""
    text = "\n".join([*ticket.versions, ticket.environment, ticket.text])
    stated = [version for name in ticket.versions if (version := parse_version(name))]
    mentioned = [
        mention.version
        for mention in version_mentions(text)
        if not _OTHER_PRODUCT.search(text[max(0, mention.start - 25) : mention.start])
        and not _UNIT.match(text, mention.end)
    ]
    # Beside the tracker's own field, only a version of the same major line counts: "still broken in 4.2.2".
    majors = {version.major for version in stated}
    return [*stated, *(version for version in mentioned if not stated or version.major in majors)]


def _may_include(running: Version, release: Version) -> bool:
    """A customer who says "4.2" may well mean 4.2.3."""
    return running >= release or running.release == release.release[: len(running.release)] != release.release
