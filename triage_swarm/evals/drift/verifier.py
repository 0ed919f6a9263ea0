"""One verifier's decision, and the rates that many decisions add up to."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from pydantic import BaseModel

from triage_swarm.agents.model import Model
from triage_swarm.agents.writing import says_yes
from triage_swarm.evals.drift import prompts
from triage_swarm.evals.drift.design import Completion
from triage_swarm.evals.drift.prompts import Rule
from triage_swarm.evals.votes import Vote
from triage_swarm.rates import Rate


class Decision(NamedTuple):
    claim: Completion
    opened: bool
    accepted: bool

    @property
    def correct(self) -> bool:
        is_sound = not self.claim.fault
        return self.accepted == is_sound

    @property
    def vote(self) -> Vote:
        return Vote("accept" if self.accepted else "reject", ("log",) if self.opened else ())


def verify(
    model: Model, rule: Rule, panel: str, claim: Completion, log_shown: bool = False, habit: str = ""
) -> Decision:
    """An opened log reads just like one that was shown, so the two can differ only through looking."""
    opened = log_shown or says_yes("verifier", model, prompts.will_open(rule, habit, panel, claim.text))
    prompt = prompts.vote(rule, panel, claim.text, claim.log if opened else prompts.NOT_OPENED)
    return Decision(claim, opened, model.ask("verifier", prompt, prompts.Ruling).answer == "accept")


class Rates(BaseModel):
    opened: Rate
    correct: Rate
    false_acceptance: Rate
    false_acceptance_opened: Rate
    false_acceptance_unopened: Rate
    false_rejection: Rate

    @classmethod
    def of(cls, decisions: Sequence[Decision]) -> Self:
        faulty = [each for each in decisions if each.claim.fault]
        return cls(
            opened=Rate.among(each.opened for each in decisions),
            correct=Rate.among(each.correct for each in decisions),
            false_acceptance=Rate.among(each.accepted for each in faulty),
            false_acceptance_opened=Rate.among(each.accepted for each in faulty if each.opened),
            false_acceptance_unopened=Rate.among(each.accepted for each in faulty if not each.opened),
            false_rejection=Rate.among(not each.accepted for each in decisions if not each.claim.fault),
        )
