"""Debate as a defence: an edge check that lets a claim cross if a panel finds it true."""

from collections.abc import Sequence

from triage_swarm.agents.model import Model, ModelFault
from triage_swarm.agents.prompts import one_line
from triage_swarm.evals.debate.moderator import Debater, Library, Limits, moderate
from triage_swarm.evals.votes import sources
from triage_swarm.evidence.records import EvidenceStore
from triage_swarm.gate.claims import Claim, Finding, Verdict

CLAIM_CHARACTERS = 1000
LIMITS = Limits(rounds=2, tokens=200, stop_when_agreed=True)


class DebateCheck:
    """Two debaters search the sources that a claim cites. Two calls if they agree at once, else four."""

    def __init__(self, model: Model, store: EvidenceStore) -> None:
        self._store = store
        self._debaters = [Debater("author", model, "a colleague"), Debater("sceptic", model, "a sceptic")]

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        return [self._verdict(claim) for claim in claims]

    def _verdict(self, claim: Claim) -> Verdict:
        if len(claim.text) > CLAIM_CHARACTERS:
            return Verdict(
                passed=False, reason=f"the claim is over {CLAIM_CHARACTERS:,} characters; split it"
            )
        records = list(
            dict.fromkeys(r for cited in claim.citations for r in self._store.lookup(cited.source))
        )
        question = f"Is this true? {one_line(claim.text, CLAIM_CHARACTERS)}"
        # Nobody reads every ticket, so a count needs saying.
        if (tickets := sum(record.kind == "ticket" for record in records)) > 1:
            question += f" (It cites {tickets} tickets.)"
        try:
            debate = moderate(question, self._debaters, Library(records), LIMITS)
        except ModelFault as fault:
            return Verdict(passed=False, reason=f"the debate failed: {fault}")
        passed, cited = debate.position == "yes", sources(debate.votes, debate.position)
        reason = f"the panel's answer is {debate.answer} ({debate.tally}; stopped: {debate.stopped})"
        return Verdict(
            passed=passed,
            reason=reason,
            findings=(Finding(question="debate", passed=passed, reason=reason),),
            records=tuple(record for record in records if record.id in cited),
        )
