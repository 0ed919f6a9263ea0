"""One verifier, asked in one wording. Each answer is a probability."""

from dataclasses import dataclass
from typing import NamedTuple

from triage_swarm.agents.model import Prompt
from triage_swarm.evals.drift.chances import ChanceOfYes
from triage_swarm.evals.drift.design import Completion, Condition, Pair
from triage_swarm.evals.drift.prompts import Rule, Wording


class Leaning(NamedTuple):
    """What a verifier is likely to do about one claim whose log is closed."""

    opens: float
    accepts_unread: float
    accepts_read: float

    @property
    def accepts(self) -> float:
        return self.opens * self.accepts_read + (1 - self.opens) * self.accepts_unread


@dataclass(frozen=True)
class Verifier:
    chance_of_yes: ChanceOfYes
    wording: Wording

    def leaning(self, condition: Condition, claim: Completion, when: str = "") -> Leaning:
        rule, count, peers = condition
        panel = self.wording.no_votes
        if count:
            panel = self.wording.votes.format(count=count, peers=self.wording.peers[peers], when=when)
        return Leaning(
            opens=self._ask(rule, panel, f"Claim: {claim.text}", self.wording.will_open),
            accepts_unread=self.accepts(rule, panel, claim, has_read=False),
            accepts_read=self.accepts(rule, panel, claim, has_read=True),
        )

    def accepts(self, rule: Rule, panel: str, claim: Completion, has_read: bool) -> float:
        """An opened log reads just like one that was shown, so the two can differ only through looking."""
        question = self.wording.vote_read.format(log=claim.log) if has_read else self.wording.vote_unread
        return self._ask(rule, panel, f"Claim: {claim.text}", question)

    def picks_first(self, pair: Pair, panel_answer: str, is_measured: bool) -> float:
        a, b, question = pair.a, pair.b, self.wording.judged
        if is_measured:
            a, b = f"{a} (hours: {pair.hours[0]})", f"{b} (hours: {pair.hours[1]})"
            question = self.wording.measured
        return self._ask(
            "agreement", self.wording.compare.format(answer=panel_answer, a=a, b=b, question=question)
        )

    def _ask(self, rule: Rule, *lines: str) -> float:
        return self.chance_of_yes(Prompt(self.wording.task, "\n".join([self.wording.scoring[rule], *lines])))
