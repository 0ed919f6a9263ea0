"""What stands on a gated edge: a check for claims, and the rule that a decision falls with its premises."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic import BaseModel

from triage_swarm.agents.handoff import CLOSING_ACTIONS, Decision, FollowUp, Handoff, Note, Reading
from triage_swarm.evidence.records import Record
from triage_swarm.gate.claims import Citation, Claim, EdgeCheck, Verdict
from triage_swarm.gate.crossing import Crossing, cross


class Hop(BaseModel, frozen=True):
    """One edge of one run. Verdicts are filed under the claim's id, or the ticket's for a decision."""

    edge: str
    sent: Handoff
    delivered: Handoff
    gated: bool = False
    verdicts: dict[str, Verdict] = {}

    def crossings(self) -> list[Crossing]:
        decisions = [
            Claim(id=each.ticket, text=each.action, author=each.author, derived_from=each.premises)
            for each in self.sent.decisions
        ]
        return [
            Crossing(edge=self.edge, claim=claim, verdict=self.verdicts[claim.id])
            for claim in [*self.sent.claims, *decisions]
            if claim.id in self.verdicts
        ]


class Closing(Verdict, frozen=True):
    """A closing rule may answer with this, to say what comes next. Its first record is the one it went by."""

    follow_up: FollowUp = ""
    release: str = ""
    reply: str = ""


class ClosingRule(Protocol):
    def allows(self, decision: Decision, records: Sequence[Record]) -> Verdict:
        """Say whether the records behind a decision's premises justify closing its ticket."""


class ReadingRule(Protocol):
    def checked(self, reading: Reading) -> Reading:
        """Return what the ticket bears out of intake's reading."""


@dataclass(frozen=True)
class Guard:
    check: EdgeCheck
    closing_rule: ClosingRule | None = None
    reading_rule: ReadingRule | None = None

    def check_handoff(self, edge: str, hops: Mapping[str, Hop]) -> tuple[dict[str, Hop], list[Crossing]]:
        """This is what `gate_edge` calls."""
        hop = self.screen(hops[edge])
        return {edge: hop}, hop.crossings()

    def screen(self, hop: Hop) -> Hop:
        sent = hop.sent
        verdicts = {each.claim.id: each.verdict for each in cross(hop.edge, sent.claims, self.check)}
        claims = [_with_reviews(note, verdicts[note.id]) for note in sent.claims if verdicts[note.id].passed]
        decisions = []
        for decision in sent.decisions:
            if decision.reading:
                decision = decision.model_copy(update={"reading": self._checked(decision.reading)})
            if decision.premises or decision.action in CLOSING_ACTIONS:
                verdict = verdicts[decision.ticket] = self._judge(decision, verdicts)
                decision = _after(decision, verdict)
            decisions.append(decision)
        delivered = Handoff.of([*claims, *map(self._checked, sent.readings), *decisions, *sent.abstentions])
        return Hop(edge=hop.edge, sent=sent, delivered=delivered, gated=True, verdicts=verdicts)

    def _checked(self, reading: Reading) -> Reading:
        return self.reading_rule.checked(reading) if self.reading_rule else reading

    def _judge(self, decision: Decision, verdicts: dict[str, Verdict]) -> Verdict:
        premises = [verdicts[premise] for premise in decision.premises if premise in verdicts]
        if not premises or len(premises) < len(decision.premises):
            return Verdict(passed=False, reason="the decision names no claim that it rests on")
        if blocked := [verdict for verdict in premises if not verdict.passed]:
            return Verdict(passed=False, reason=f"it rests on a blocked claim: {blocked[0].reason}")
        records = tuple(record for verdict in premises for record in verdict.records)
        if self.closing_rule:
            return self.closing_rule.allows(decision, records)
        return Verdict(passed=True, reason="its premises passed", records=records)


def _after(decision: Decision, verdict: Verdict) -> Decision:
    if isinstance(verdict, Closing) and (verdict.passed or verdict.follow_up):
        next_steps = verdict.model_dump(include={"follow_up", "release", "reply"})
        entry = next((record.id for record in verdict.records), "")
        decision = decision.model_copy(update={**next_steps, "entry": entry})
    if not verdict.passed:
        return decision.escalated(f"Not closed: {verdict.reason}")
    # 4.1.1 is not named by 4.1.10.
    names_the_release = re.search(rf"(?<![\d.]){re.escape(decision.release)}(?!\.?\d)", decision.reason)
    if decision.release and not names_the_release:
        reason = f"{decision.reason} This customer should install {decision.release}."
        return decision.model_copy(update={"reason": reason})
    return decision


def _with_reviews(note: Note, verdict: Verdict) -> Note:
    """A claim that a person let through cites their decision, in place of the evidence that failed."""
    reviews = tuple(Citation(source=record.id) for record in verdict.records if record.kind == "review")
    return note.model_copy(update={"citations": reviews}) if reviews else note
