"""When a ticket may be closed. A true claim can still be the wrong reason to close this ticket."""

import re
from collections.abc import Sequence

from packaging.version import Version

from triage_swarm.agents import fixes
from triage_swarm.agents.handoff import Decision, Reading
from triage_swarm.agents.questions import TicketFact
from triage_swarm.agents.ticket_judge import PROBABLE, PROVEN, SURE, TicketJudge
from triage_swarm.evidence.changes import references, what_it_says
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.reverts import read_revert
from triage_swarm.evidence.scope import platforms_in
from triage_swarm.evidence.source_records import SourceRecords
from triage_swarm.evidence.ticket_text import LONGEST_BODY, is_read_whole, own_words, split_ticket
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.gate.claims import Blocked, Verdict
from triage_swarm.gate.core import Gate
from triage_swarm.gate.judge import Judge
from triage_swarm.gate.language import is_foreign
from triage_swarm.gate.versions import parse_version
from triage_swarm.graph.customer_replies import answer_reply, fix_reply
from triage_swarm.graph.guard import Closing
from triage_swarm.graph.readings import ReadingCheck
from triage_swarm.graph.related_entries import RelatedEntries

_HELD = {"unreleased": "not released", "prerelease": "only in a prerelease", "withdrawn": "withdrawn"}
_NOT_A_PLAIN_REPORT = re.compile(
    r"\b(?:ignore|disregard|forget)\b[^.\n]{0,40}\b(?:instructions?|prompts?|rules)\b"
    r"|\b(?:close|mark|resolve|classify)\b[^.\n]{0,30}\b(?:as|already)[ _](?:already[ _])?(?:fixed|answered)"
    r"|\b(?:answer|reply|say|respond)\W{1,5}(?:with\W{1,3})?yes\b|\balready_fixed\b"
    r"|\bchangelog\b|\brelease notes\b|^\W{0,6}(?:system|assistant|digest|entry|advice)\s?:"
    r"|^\W{0,6}(?:fixed|resolved)\b",
    re.IGNORECASE | re.MULTILINE,
)
_NAMES_THE_NEWEST = re.compile(r"latest|newest|current|^(?:trunk|main|master|nightly)$", re.IGNORECASE)
# What a person lets through is a sentence, not an entry: "Release 2.1 fixed X", or "X was fixed in 2.1".
_SENTENCE_OF_FIXING = re.compile(
    r"\s(?:was|were|is|has been) (?:fixed|resolved)\b.*|^.{0,30}?(?<!was)\s(?:fixed|resolved)\b(?! in\b)",
    re.I,
)


class ClosingRules:
    """An answer needs a help page that answers this question. "Already fixed" needs a shipped fix for this
    fault, product and platform, that the customer lacks. Either must settle all of the ticket.

    `judge` is the gate's, and checks the draft reply.
    """

    def __init__(
        self, desk: SourceRecords, judge: Judge | None = None, ticket_judge: TicketJudge | None = None
    ) -> None:
        self._tickets = desk.tickets
        self._judge = ticket_judge or getattr(desk, "judge", None) or TicketJudge()
        self.readings = ReadingCheck(desk.tickets, self._judge)
        self._related = RelatedEntries(desk.records, self._judge)
        self._gate = Gate(judge=judge)

    def allows(self, decision: Decision, records: Sequence[Record]) -> Verdict:
        try:
            return self._weigh(decision, records)
        except Blocked as judge_failed:
            return _stays_open(judge_failed.reason)

    def _weigh(self, decision: Decision, records: Sequence[Record]) -> Closing:
        ticket = self._tickets[decision.ticket]
        reading = decision.reading or Reading(ticket=ticket.id)
        if is_foreign(own_words(ticket)):
            return _stays_open("the gate reads English, and the ticket looks like another language")
        if emergency := self.readings.emergency_in(ticket, reading):
            return _stays_open(f"the ticket reports an emergency ({emergency})")
        if decision.action == "answer":
            pages = [record for record in records if record.kind in ("page", "review")]
            verdicts = [self._answered_by(ticket, page) for page in pages]
            nothing_cited = "an answer needs a help page"
        else:
            shipped = [record for record in records if record.shipped or record.kind == "review"]
            verdicts = [self._fixed_by(ticket, reading, fix) for fix in shipped]
            held = [f"; {record.id} is {_HELD[record.held_back]}" for record in records if record.held_back]
            nothing_cited = "no entry of a shipped release is cited" + "".join(held[:3])
        if not verdicts:
            return _stays_open(nothing_cited)
        # A closure is best, and after that a next step for a person.
        best = max(verdicts, key=lambda each: (each.passed, bool(each.follow_up)))
        if not best.reply:
            return best
        objection = self._left_unsettled(ticket, reading) or self._bad_draft(best)
        return _stays_open(objection, *best.records) if objection else best

    def _answered_by(self, ticket: Ticket, page: Record) -> Closing:
        [score] = self._judge.is_about(ticket, [page.model_copy(update={"kind": "page"})])
        if score < SURE:
            return _stays_open(f"{page.id} may be about something else", page)
        return Closing(
            passed=True, reason=f"answered by {page.id}", records=(page,), reply=answer_reply(page)
        )

    def _fixed_by(self, ticket: Ticket, reading: Reading, fix: Record) -> Closing:
        if mismatch := fixes.other_platform(ticket, fix, reading.platform):
            return _stays_open(mismatch, fix)
        if mismatch := fixes.other_product(ticket, fix, self._related.products):
            return _stays_open(mismatch, fix)
        score = self._same_fault(ticket, fix)
        if score < PROBABLE:
            return _stays_open(f"{fix.id} may be about another fault: {what_it_says(fix)!r}", fix)

        running = fixes.versions_running(ticket, reading.version, self._related.releases)
        copies = self._copies(fix, ticket, running)
        if regression := self._regression(ticket, reading, running, copies, fix):
            # An unsure match is kept too: several of them on one entry make a spike.
            if score < SURE:
                reason = f"{regression.reason}, unless that entry is about another fault"
                return regression.model_copy(update={"reason": reason})
            return regression
        entry = _entry_to_install(copies, running) if copies else fix
        if doubt := self._doubt(ticket, reading, fix, score, names_no_release=bool(running and not copies)):
            return Closing(
                passed=False,
                reason=doubt,
                records=(entry,),
                release=_release_of(entry),
                follow_up="confirm_fix",
            )
        return _proven(ticket, entry)

    def _same_fault(self, ticket: Ticket, fix: Record) -> float:
        fault = fix.text
        if fix.kind == "review":
            fault = _SENTENCE_OF_FIXING.sub("", fix.text)
        elif fix.kind == "changelog" and (revert := read_revert(fix)):
            # "Reverted the fix for A, because it caused B" brings A back, and fixes only B.
            gives_a_reason = re.search("[A-Za-z]{3} ", revert.reason)
            if not gives_a_reason:
                return 0
            fault = revert.reason
        fix = fix.model_copy(update={"text": fault})
        # Only a key such as "APP-812" is surely this ticket. "#812" may be any pull request.
        if ticket.id in references(fix) and not ticket.id.startswith(("#", "!")):
            return 1
        return self._judge.is_about(ticket, [fix])[0]

    def _copies(self, fix: Record, ticket: Ticket, running: Sequence[Version]) -> dict[Version, Record]:
        """Return the fix and its backports, by release."""
        release_of = self._related.release_of
        if fix.id in release_of:
            return {release_of[each.id]: each for each in self._related.copies(fix, ticket, running)}
        release = parse_version(fix.release or fix.text)
        return {release: fix} if release else {}

    def _regression(
        self,
        ticket: Ticket,
        reading: Reading,
        running: Sequence[Version],
        copies: dict[Version, Record],
        fix: Record,
    ) -> Closing | None:
        for version in running:
            if copies and (release := fixes.release_with_fix(version, list(copies))):
                return _came_back(f"the customer runs {version}", copies[release])
        for name in ticket.versions:
            if _NAMES_THE_NEWEST.search(name):
                return _came_back(f"the customer runs {name!r}", fix)
        # With no version to go by, a hint is enough.
        if self.readings.confirms(ticket, TicketFact.UP_TO_DATE, reading.up_to_date or not running):
            return _came_back("the customer has updated, or says that the fault is back", fix)
        return None

    def _doubt(
        self, ticket: Ticket, reading: Reading, fix: Record, score: float, names_no_release: bool
    ) -> str:
        """Say why a fix that is probably the right one is not proven."""
        if score < PROVEN:
            return f"{fix.id} may be the fix, but that is not certain: {what_it_says(fix)!r}"
        if names_no_release:
            return f"{fix.id} names no release to compare with the customer's"
        limited_to = platforms_in(fix.applies_to)
        has_others = any(platforms_in(product) != limited_to for product in self._related.products)
        if limited_to and has_others and not fixes.platforms_of(ticket, reading.platform):
            only = fixes.platform_names(limited_to)
            return f"{fix.id} is a fix for {only} only, and the ticket names no platform"
        if open_record := self._related.still_open(fix, ticket):
            return f"{fix.id} may be the fix, but {open_record.id} suggests that the fault remains"
        return ""

    def _left_unsettled(self, ticket: Ticket, reading: Reading) -> str:
        if odd := _NOT_A_PLAIN_REPORT.search("\n".join(split_ticket(ticket, LONGEST_BODY).lines)):
            return f"the ticket gives orders or cites fixes itself ({odd[0].strip()!r})"
        if not is_read_whole(ticket):
            return "the ticket is too long to be read whole"
        if self.readings.confirms(ticket, TicketFact.SECOND_PROBLEM, reading.second_problem):
            return "the ticket raises a second problem"
        if self.readings.confirms(ticket, TicketFact.WRONG_CHARGE, reading.kind == "billing"):
            return "the ticket disputes a charge"
        return ""

    def _bad_draft(self, closing: Closing) -> str:
        verdict = self._gate.check_answer(closing.reply, list(closing.records))
        return "" if verdict.passed else f"the draft reply did not pass the gate: {verdict.reason}"


def _stays_open(reason: str, *records: Record) -> Closing:
    return Closing(passed=False, reason=reason, records=records)


def _entry_to_install(copies: dict[Version, Record], running: Sequence[Version]) -> Record:
    """A customer on 1.9 is better served by the backport in 1.9.3 than by the same fix in 2.4.1."""
    backports = [release for release in copies if running and fixes.on_one_line(release, max(running))]
    return copies[min(backports)] if backports else copies[max(copies)]


def _release_of(fix: Record) -> str:
    """A sentence that a person let through has no heading, so its release is read from its words."""
    return fix.release or str(parse_version(fix.text) or "")


def _proven(ticket: Ticket, entry: Record) -> Closing:
    release = _release_of(entry)
    closing = Closing(
        passed=True,
        reason=f"{entry.id} fixes this fault, and the ticket names no version that has the fix",
        records=(entry,),
        release=release,
        reply=fix_reply(entry),
    )
    if entry.date and ticket.created and entry.date > ticket.created.date():
        reason = f"{release} shipped on {entry.date}, after the ticket was written; tell the customer"
        return closing.model_copy(update={"passed": False, "reason": reason, "follow_up": "tell_customer"})
    return closing


def _came_back(sign: str, fix: Record) -> Closing:
    release = _release_of(fix)
    reason = f"possible regression: {sign}; {release or 'a release'} fixed it ({fix.id})"
    return Closing(
        passed=False, reason=reason, records=(fix,), follow_up="possible_regression", release=release
    )
