"""When a ticket may be closed. A true claim can still be the wrong reason to close this ticket."""

import re
from collections.abc import Sequence

from packaging.version import Version

from triage_swarm.agents import fixes
from triage_swarm.agents.handoff import Decision, Reading
from triage_swarm.agents.questions import TicketFact
from triage_swarm.agents.ticket_judge import PROBABLE, SURE, TicketJudge
from triage_swarm.evidence.changes import references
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
            return _open(judge_failed.reason)

    def _weigh(self, decision: Decision, records: Sequence[Record]) -> Closing:
        ticket = self._tickets[decision.ticket]
        reading = decision.reading or Reading(ticket=ticket.id)
        if is_foreign(own_words(ticket)):
            return _open("the gate reads English, and the ticket looks like another language")
        if emergency := self.readings.emergency_in(ticket, reading):
            return _open(f"the ticket reports an emergency ({emergency})")
        if decision.action == "answer":
            pages = [record for record in records if record.kind in ("page", "review")]
            verdicts = [self._answered_by(ticket, page) for page in pages]
            nothing_cited = "an answer needs a help page"
        else:
            shipped = [record for record in records if record.shipped or record.kind == "review"]
            verdicts = [self._fixed_by(ticket, reading, fix) for fix in shipped]
            held = [f"; {record.id} is {_HELD[record.held_back]}" for record in records if record.held_back]
            nothing_cited = "no entry of a shipped release is cited" + "".join(held[:3])
        best = max(
            verdicts, key=lambda each: (each.passed, bool(each.follow_up)), default=_open(nothing_cited)
        )
        if best.reply and (unsettled := self._left_unsettled(ticket, reading) or self._bad_draft(best)):
            return _open(unsettled, *best.records)
        return best

    def _answered_by(self, ticket: Ticket, page: Record) -> Closing:
        [score] = self._judge.is_about(ticket, [page.model_copy(update={"kind": "page"})])
        if score < SURE:
            return _open(f"{page.id} may be about something else", page)
        return Closing(
            passed=True, reason=f"answered by {page.id}", records=(page,), reply=answer_reply(page)
        )

    def _fixed_by(self, ticket: Ticket, reading: Reading, fix: Record) -> Closing:
        products = self._related.products
        if other := fixes.other_platform(ticket, fix, reading.platform) or fixes.other_product(
            ticket, fix, products
        ):
            return _open(other, fix)
        score = self._same_fault(ticket, fix)
        if score < PROBABLE:
            return _open(f"{fix.id} may be about another fault: {fix.text!r}", fix)

        running = fixes.versions_running(ticket, reading.version, self._related.releases)
        copies = self._copies(fix, ticket, running)
        if regression := self._regression(ticket, reading, running, copies, fix):
            if score < SURE:
                return _open(f"{fix.id} may be about another fault, and the customer seems to have it", fix)
            return regression
        # A backport spares the customer a move to another line.
        on_their_line = [v for v in copies if running and fixes.on_one_line(v, max(running))]
        entry = copies[min(on_their_line) if on_their_line else max(copies)] if copies else fix
        release = entry.release or str(parse_version(entry.text) or "")

        closing = Closing(passed=False, reason="", records=(entry,), release=release)
        if doubt := self._doubt(ticket, reading, fix, score, unplaced=bool(running and not copies)):
            return closing.model_copy(update={"reason": doubt, "follow_up": "confirm_fix"})
        closing = closing.model_copy(update={"reply": fix_reply(entry)})
        if entry.date and ticket.created and entry.date > ticket.created.date():
            reason = f"{release} shipped on {entry.date}, after the ticket was written; tell the customer"
            return closing.model_copy(update={"reason": reason, "follow_up": "tell_customer"})
        reason = f"{entry.id} fixes this fault, and the ticket names no version that has the fix"
        return closing.model_copy(update={"passed": True, "reason": reason})

    def _same_fault(self, ticket: Ticket, fix: Record) -> float:
        mended = _SENTENCE_OF_FIXING.sub("", fix.text) if fix.kind == "review" else fix.text
        # A revert names the fault that it brings back. It mends only what it gives as its reason.
        if fix.kind == "changelog" and (revert := read_revert(fix)):
            if not re.search("[A-Za-z]{3} ", revert.reason):
                return 0
            mended = revert.reason
        fault = fix.model_copy(update={"text": mended})
        # Only a key such as "APP-812" is surely this ticket. "#812" may be any pull request.
        if ticket.id in references(fault) and not ticket.id.startswith(("#", "!")):
            return 1
        return self._judge.is_about(ticket, [fault])[0]

    def _copies(self, fix: Record, ticket: Ticket, running: Sequence[Version]) -> dict[Version, Record]:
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
        for version in running if copies else []:
            if release := fixes.release_with_fix(version, list(copies)):
                return _came_back(f"the customer runs {version}", copies[release])
        for name in ticket.versions:
            if _NAMES_THE_NEWEST.search(name):
                return _came_back(f"the customer runs {name!r}", fix)
        # With no version to go by, a hint is enough.
        if self.readings.confirms(ticket, TicketFact.UP_TO_DATE, reading.up_to_date or not running):
            return _came_back("the customer has updated, or says that the fault is back", fix)
        return None

    def _doubt(self, ticket: Ticket, reading: Reading, fix: Record, score: float, unplaced: bool) -> str:
        """Say why a fix that is probably the right one is not proven."""
        if score < SURE:
            return f"{fix.id} may be the fix, but that is not certain: {fix.text!r}"
        if unplaced:
            return f"{fix.id} names no release to compare with the customer's"
        limited_to = platforms_in(fix.applies_to)
        has_others = any(platforms_in(product) != limited_to for product in self._related.products)
        if limited_to and has_others and not fixes.platforms_of(ticket, reading.platform):
            only = fixes.platform_names(limited_to)
            return f"{fix.id} is a fix for {only} only, and the ticket names no platform"
        if unmended := self._related.still_open(fix, ticket):
            return f"{fix.id} may be the fix, but {unmended.id} suggests that the fault remains"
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


def _open(reason: str, *records: Record) -> Closing:
    return Closing(passed=False, reason=reason, records=records)


def _came_back(sign: str, fix: Record) -> Closing:
    release = fix.release or str(parse_version(fix.text) or "")
    reason = f"possible regression: {sign}; {release or 'a release'} fixed it ({fix.id})"
    return Closing(
        passed=False, reason=reason, records=(fix,), follow_up="possible_regression", release=release
    )
