"""Two additions to the gate that the eval can try: a second source, and a second chance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from triage_swarm.agents import prompts
from triage_swarm.agents.desk import RecordSearch
from triage_swarm.agents.handoff import Note
from triage_swarm.agents.model import Model, ModelFault, Prompt
from triage_swarm.agents.writing import says_yes
from triage_swarm.evidence.records import MemoryStore, Record
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.gate.claims import Citation, Claim, EdgeCheck, Verdict
from triage_swarm.gate.core import Gate
from triage_swarm.gate.judge import Judge
from triage_swarm.graph.guard import Guard, Hop

REASON_CHARACTERS = 160


class SecondSource:
    """A claim that passed on a changelog entry must also agree with the tracker, which other people keep."""

    def __init__(self, first: EdgeCheck, past_tickets: Iterable[Ticket], judge: Judge) -> None:
        fixes = [
            Record(
                id=ticket.id,
                source="tracker",
                text=f"Fixed this bug: {ticket.title}. {ticket.body}",
                kind="changelog",
                release=release,
                shipped=release not in ticket.unreleased_versions,
            )
            for ticket in past_tickets
            for release in ticket.fix_versions
        ]
        self._first, self._second = first, Gate(MemoryStore(fixes), judge)

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        return [self._confirm(*pair) for pair in zip(claims, self._first.check(claims), strict=True)]

    def _confirm(self, claim: Claim, first: Verdict) -> Verdict:
        if not first.passed or all(record.kind != "changelog" for record in first.records):
            return first
        second = self._second.check_one(Claim(text=claim.text, citations=(Citation(source="tracker"),)))
        if second.passed:
            return first
        return Verdict(passed=False, reason=f"the tracker does not confirm it: {second.reason}")


@dataclass(frozen=True, kw_only=True)
class SecondChance(Guard):
    """A blocked sender is told why, and may cite another record or withdraw. The claim's words stay."""

    model: Model
    search: RecordSearch

    def screen(self, hop: Hop) -> Hop:
        first = super().screen(hop)
        claims = tuple(self._amended(note, first.verdicts[note.id]) for note in hop.sent.claims)
        again = hop.model_copy(update={"sent": hop.sent.model_copy(update={"claims": claims})})
        return super().screen(again).model_copy(update={"sent": hop.sent})

    def _amended(self, note: Note, verdict: Verdict) -> Note:
        if verdict.passed or note.kind in ("count", "description"):
            return note
        [found] = self.search([note.text])
        # If the best record is the one that just failed, there is nothing to ask.
        if not found or found[0].id in {citation.source for citation in note.citations}:
            return note
        try:
            cites = says_yes(note.author, self.model, cite_or_withdraw(note.text, verdict.reason, found[0]))
        except ModelFault:
            return note  # it stays blocked, with the gate's reason
        return note.model_copy(update={"citations": (Citation(source=found[0].id),)}) if cites else note


def cite_or_withdraw(claim: str, reason: str, record: Record) -> Prompt:
    why = prompts.one_line(reason, REASON_CHARACTERS)
    return prompts.yes_or_no(
        "Your claim was blocked. Say yes to cite the record, if it says the same. Say no to withdraw.",
        [
            (
                "Claim: Silent alarms were fixed in 2.1.\nBlocked: the claim cites nothing\n"
                "Release 2.1: Fixed alarms making no sound.",
                "yes",
            ),
            (
                "Claim: Release 3.0 fixed slow maps.\nBlocked: there is no such source\n"
                "Release 3.0: Fixed blurry stickers.",
                "no",
            ),
        ],
        f"Claim: {claim}\nBlocked: {why}\n{prompts.shown(record)}",
    )
