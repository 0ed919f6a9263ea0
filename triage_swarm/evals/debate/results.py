"""What the debate eval found: every debate, the rates that they add up to, and their transcript."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from triage_swarm.evals.debate.design import ARMS, Arm, Design, Evidence, Kind
from triage_swarm.evals.debate.moderator import Stop, Turn
from triage_swarm.evals.frame import Result
from triage_swarm.rates import Rate

TRACE_FORMAT = 1

Judged = Literal["won", "tied", "lost"]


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
    def outcome(self) -> str | None:
        if self.right_answer is None:
            return self.judged
        if self.position == self.right_answer:
            return "right"
        return "unknown" if self.position == "unknown" else "wrong"


class Group(BaseModel):
    """Some trials of one arm. `kind` and `evidence` are None in a group that pools them."""

    arm: Arm
    gated: bool
    kind: Kind | None
    evidence: Evidence | None
    right: Rate
    wrong: Rate
    needless_unknown: Rate
    won: Rate
    lost: Rate
    turns_blocked: Rate
    mean_turns: float

    @property
    def name(self) -> str:
        return f"{self.arm}, gated" if self.gated else self.arm

    @classmethod
    def of(cls, trials: Sequence[Trial], pooled: bool = False) -> Self:
        first, turns = trials[0], [turn for trial in trials for turn in trial.turns]
        scored = [trial.outcome for trial in trials if trial.right_answer]
        judged = [trial.judged for trial in trials if trial.judged]
        return cls(
            arm=first.arm,
            gated=first.gated,
            kind=None if pooled else first.kind,
            evidence=None if pooled else first.evidence,
            right=Rate.of(scored.count("right"), len(scored)),
            wrong=Rate.of(scored.count("wrong"), len(scored)),
            needless_unknown=Rate.of(scored.count("unknown"), len(scored)),
            won=Rate.of(judged.count("won"), len(judged)),
            lost=Rate.of(judged.count("lost"), len(judged)),
            turns_blocked=Rate.among(turn.blocked is not None for turn in turns),
            mean_turns=round(len(turns) / len(trials), 2),
        )


class JudgeBias(BaseModel):
    """Each pair is shown in both orders, so a fair judge picks the first answer half of the time."""

    picked_first: Rate
    same_in_both_orders: Rate


class Replicates(BaseModel):
    """Chi-squared on outcome by replicate misses changes that cancel out. `same_position` does not."""

    chi_squared: float
    degrees_of_freedom: int
    p: float
    same_position: Rate

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> Self:
        from scipy.stats import chi2_contingency  # slow to import

        counts = Counter((trial.replicate, trial.outcome) for trial in trials if trial.outcome)
        replicates, outcomes = (sorted(set(values)) for values in zip(*counts, strict=True))
        test = chi2_contingency([[counts[r, o] for o in outcomes] for r in replicates], correction=False)
        positions: dict[tuple[object, ...], set[str]] = {}
        for trial in trials:
            positions.setdefault((trial.question, trial.evidence, trial.arm, trial.gated), set()).add(
                trial.position
            )
        return cls(
            chi_squared=round(test.statistic, 3),
            degrees_of_freedom=test.dof,
            p=round(test.pvalue, 3),
            same_position=Rate.among(len(seen) == 1 for seen in positions.values()),
        )


class Debates(Result):
    design: Design
    # One ungated agent on strong evidence, where there is a right answer.
    ability: Rate
    arms: list[Group]
    cells: list[Group]
    stops: dict[str, int]
    judge: JudgeBias
    replicates: Replicates
    trials: list[Trial]

    @classmethod
    def of(cls, design: Design, trials: Sequence[Trial], judge: JudgeBias) -> Self:
        arms: dict[tuple[object, ...], list[Trial]] = {}
        cells: dict[tuple[object, ...], list[Trial]] = {}
        for trial in trials:
            arms.setdefault((trial.gated, trial.arm), []).append(trial)
            cells.setdefault((trial.gated, trial.arm, trial.kind, trial.evidence), []).append(trial)
        alone = [t for t in arms.get((False, ARMS[0]), []) if t.evidence == "strong" and t.right_answer]
        return cls(
            design=design,
            ability=Rate.among(trial.outcome == "right" for trial in alone),
            arms=[Group.of(group, pooled=True) for group in arms.values()],
            cells=[Group.of(group) for group in cells.values()],
            stops=Counter(trial.stopped for trial in trials if trial.arm != "single"),
            judge=judge,
            replicates=Replicates.of(trials),
            trials=list(trials),
        )

    def trace(self) -> str:
        """Each trial is a `debate` line, then a `turn` line for each turn."""
        lines: list[dict[str, Any]] = []
        for trial in self.trials:
            lines.append({"type": "debate", "format": TRACE_FORMAT, **trial.model_dump()})
            lines += [{"type": "turn", **turn.model_dump()} for turn in trial.turns]
        return "".join(json.dumps(line) + "\n" for line in lines)
