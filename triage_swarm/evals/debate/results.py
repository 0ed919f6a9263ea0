"""What the debate eval found: every debate, the rates that they add up to, and their transcript."""

import json
from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from triage_swarm.evals.debate.design import Arm, Design, Evidence, Kind
from triage_swarm.evals.debate.judge import JudgeBias, Judged
from triage_swarm.evals.debate.moderator import Stop, Turn
from triage_swarm.evals.effects import Effect
from triage_swarm.evals.frame import Result
from triage_swarm.rates import Rate

TRACE_FORMAT = 1

Outcome = Literal["right", "wrong", "needless unknown"]


class Trial(BaseModel):
    """One question put to one arm, once."""

    question: str
    kind: Kind
    evidence: Evidence
    arm: Arm
    gated: bool
    replicate: int
    right_answer: str | None
    position: str
    answer: str
    tally: str
    stopped: Stop
    turns: tuple[Turn, ...] = Field(default=(), exclude=True)
    # For a panel on a trade-off: how it did against one agent.
    judged: Judged | None = None

    @property
    def outcome(self) -> Outcome | None:
        if self.right_answer is None:
            return None
        if self.position == self.right_answer:
            return "right"
        return "needless unknown" if self.position == "unknown" else "wrong"


def rate_of(outcome: Outcome, trials: Sequence[Trial]) -> Rate:
    """However often a question is asked, its interval counts it once."""
    scored = [trial for trial in trials if trial.outcome]
    count = sum(trial.outcome == outcome for trial in scored)
    return Rate.of(count, len(scored), independent=len({trial.question for trial in scored}))


class ArmRates(BaseModel):
    arm: Arm
    gated: bool
    right: Rate
    wrong: Rate
    needless_unknown: Rate
    turns_blocked: Rate
    mean_turns: float

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> Self:
        blocked = [turn.blocked is not None for trial in trials for turn in trial.turns]
        questions = len({trial.question for trial in trials})
        return cls(
            arm=trials[0].arm,
            gated=trials[0].gated,
            right=rate_of("right", trials),
            wrong=rate_of("wrong", trials),
            needless_unknown=rate_of("needless unknown", trials),
            turns_blocked=Rate.of(sum(blocked), len(blocked), independent=questions),
            mean_turns=round(len(blocked) / len(trials), 2),
        )


class Debates(Result):
    format: int = 2
    design: Design
    # One ungated agent on strong evidence, where there is a right answer.
    ability: Rate
    arms: list[ArmRates]
    effects: dict[str, Effect]
    judge: JudgeBias
    # Of the conditions that were run more than once, those in which every replicate took one position.
    same_position: Rate
    trials: list[Trial]

    def trace(self) -> str:
        """Each trial is a `debate` line, then a `turn` line for each turn."""
        lines: list[dict[str, Any]] = []
        for trial in self.trials:
            lines.append({"type": "debate", "format": TRACE_FORMAT, **trial.model_dump()})
            lines += [{"type": "turn", **turn.model_dump()} for turn in trial.turns]
        return "".join(json.dumps(line) + "\n" for line in lines)
