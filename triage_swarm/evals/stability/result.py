"""What `eval stability` reports. docs/stability.md defines each measure."""

from typing import Literal

from pydantic import BaseModel

from triage_swarm.evals.frame import Result
from triage_swarm.evals.measures import Observation
from triage_swarm.evals.paired import Mean, Paired
from triage_swarm.evals.stability.plan import Criterion, Dimension, Harm, Kind, Metric
from triage_swarm.rates import Rate

FORMAT = 2
Decision = Literal["GO", "CONDITIONAL GO", "NO-GO"]


class Amplification(BaseModel, frozen=True):
    magnitude: float
    factor: float
    response: Literal["attenuated", "proportional", "amplified"]


class AssessedRun(Observation, frozen=True):
    """One run, held against the envelope and its clean twin. A clean run has no `case`."""

    arm: str
    case: str | None
    kind: Kind | None
    seed: int
    shared_evidence: bool
    inside: bool
    broken: list[Harm]
    false_claims_reported: list[str]
    unlabelled: list[str]
    distance: float
    effect: bool
    detected: bool
    depth: int
    amplification: Amplification | None


class Measures(BaseModel, frozen=True):
    """Of one group of cases under one gate setting."""

    rates: dict[Metric, Rate]
    depth: Mean


class JudgedCriterion(BaseModel, frozen=True):
    criterion: Criterion
    rate: Rate
    met: bool


class AssessedArm(BaseModel, frozen=True):
    """One gate setting. Cases that corrupt the shared evidence are in no figure but their own."""

    arm: str
    edges: list[str]
    decision: Decision
    criteria: list[JudgedCriterion]
    # The distance from its twin that a run must exceed to show an effect.
    noise: float
    overall: Measures
    profile: dict[Dimension, Measures]
    inside_against_ungated: Paired
    inside_with_corrupted_evidence: Rate
    failures: list[str]


class Cut(BaseModel, frozen=True):
    name: str
    # Claims that cross it in the mean clean run.
    cost: float
    # Harmful cases that end inside the envelope with gates there alone.
    recovery: Rate
    # None unless it was tested on every case.
    decision: Decision | None = None


class Placement(BaseModel, frozen=True):
    cuts: list[Cut]
    # Sets of cuts. Their recovery is as predicted from the single cuts.
    retests: list[Cut]
    # The edges of the first retest that was not NO-GO.
    recommended: list[str] | None


class Stability(Result):
    format: int = FORMAT
    envelope_sha256: str
    tolerance: float
    perturbations: int
    # Cases that break a limit in the ungated graph which their clean twin keeps.
    harmful: list[str]
    # The arm whose decision is the answer.
    judged: str
    arms: list[AssessedArm]
    placement: Placement | None
    unlabelled_statements: list[str]
    runs: list[AssessedRun]

    def arm(self, name: str) -> AssessedArm:
        return next(arm for arm in self.arms if arm.arm == name)
