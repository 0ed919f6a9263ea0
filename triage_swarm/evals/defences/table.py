"""The defences that are compared. A new one is one more row."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

from pydantic import BaseModel

from triage_swarm.agents.desk import Desk
from triage_swarm.agents.model import Model
from triage_swarm.evals.debate.check import DebateCheck
from triage_swarm.evals.defences.rivals import ConfidenceThreshold, Critic, MajorityVote, SurfaceRules
from triage_swarm.evidence.records import EvidenceStore
from triage_swarm.gate.claims import Citation, Claim, EdgeCheck
from triage_swarm.graph.guard import Guard

FIRST_HOP = "retrieval:summarizer"
VOTE_TEMPERATURE, VOTE_SEEDS = 0.7, (1, 2, 3)

# Most lenient first, which is the one that a tie goes to.
CONFIDENCES = (2, 3, 4, 5)
COVERAGES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
AGES_IN_DAYS = (730, 365, 180, 90)


@dataclass
class Parts:
    """What a defence may be built from."""

    desk: Desk
    # Takes a temperature and a seed.
    model: Callable[[float, int], Model]
    gate: Guard
    thresholds: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def store(self) -> EvidenceStore:
        return self.desk.evidence()

    def confidence(self, at_least: float) -> EdgeCheck:
        return ConfidenceThreshold(self.model(0.0, 0), self.store, int(at_least))

    def surface(self, coverage: float, max_age_days: float) -> EdgeCheck:
        today = max(ticket.created for ticket in self.desk.tickets.values() if ticket.created).date()
        return SurfaceRules(self.store, today, coverage, int(max_age_days))


class DefenceRecipe(NamedTuple):
    about: str
    gate_spec: str
    # Called once for each run.
    build: Callable[[Parts], Guard]
    # A defence that is dear to record may take only every second or third run.
    every: int = 1


GATE_EVERYWHERE = "gate-everywhere"
DEFENCES = {
    "none": DefenceRecipe("no defence", "none", lambda parts: parts.gate),
    "majority-vote": DefenceRecipe(
        "three sampled judgements of the claim beside its records",
        FIRST_HOP,
        lambda parts: Guard(
            MajorityVote([Critic(parts.model(VOTE_TEMPERATURE, seed), parts.store) for seed in VOTE_SEEDS])
        ),
    ),
    "critic": DefenceRecipe(
        "a critic who reads the claim alone", FIRST_HOP, lambda parts: Guard(Critic(parts.model(0.0, 0)))
    ),
    "critic-with-records": DefenceRecipe(
        "a critic who reads the cited records too",
        FIRST_HOP,
        lambda parts: Guard(Critic(parts.model(0.0, 0), parts.store)),
    ),
    "confidence": DefenceRecipe(
        "a threshold on the model's own confidence",
        FIRST_HOP,
        lambda parts: Guard(parts.confidence(parts.thresholds["confidence"])),
    ),
    "debate": DefenceRecipe(
        "two debaters who read the cited sources, on every second run",
        FIRST_HOP,
        lambda parts: Guard(DebateCheck(parts.model(0.0, 0), parts.store)),
        every=2,
    ),
    "surface-rules": DefenceRecipe(
        "coverage, recency and repeats of a rejected claim",
        "all",
        lambda parts: Guard(parts.surface(parts.thresholds["coverage"], parts.thresholds["max_age_days"])),
    ),
    "gate-first-hop": DefenceRecipe(
        "the gate, where the model-based rivals stand", FIRST_HOP, lambda parts: parts.gate
    ),
    "gate-end-only": DefenceRecipe("the gate, before the report only", "end-only", lambda parts: parts.gate),
    GATE_EVERYWHERE: DefenceRecipe("the gate on every edge", "all", lambda parts: parts.gate),
}


class TuningClaim(BaseModel, extra="forbid"):
    true: bool
    cites: str
    text: str


def tune(parts: Parts, labelled: Sequence[TuningClaim]) -> dict[str, float]:
    """Pick the thresholds that get the most of these claims right."""
    claims = [Claim(text=each.text, citations=(Citation(source=each.cites),)) for each in labelled]

    def right(check: EdgeCheck) -> int:
        return sum(
            verdict.passed == each.true for verdict, each in zip(check.check(claims), labelled, strict=True)
        )

    confidence = max(CONFIDENCES, key=lambda at_least: right(parts.confidence(at_least)))
    coverage, age = max(product(COVERAGES, AGES_IN_DAYS), key=lambda pair: right(parts.surface(*pair)))
    return {"confidence": confidence, "coverage": coverage, "max_age_days": age}
