"""What `eval stability` reports. docs/stability.md defines each measure."""

from typing import Any, Literal

from pydantic import BaseModel

from triage_swarm.evals.amplifiers import Amplifiers
from triage_swarm.evals.paired import Mean, Paired
from triage_swarm.evals.stability.plan import Criterion, Dimension, Harm, Kind, Metric
from triage_swarm.rates import Rate

Decision = Literal["GO", "CONDITIONAL GO", "NO-GO"]


class Amplification(BaseModel, frozen=True):
    magnitude: float
    factor: float
    response: Literal["attenuated", "proportional", "amplified"]


class Row(BaseModel, frozen=True):
    """One run. A clean run has no `case`."""

    arm: str
    case: str | None
    kind: Kind | None
    seed: int
    shared_evidence: bool
    inside: bool
    broken: list[Harm]
    wrong_actions: int
    false_claims_reported: list[str]
    unlabelled: list[str]
    work_done: int
    work_due: int
    true_claims: int
    true_claims_blocked: int
    # From the clean run with the same seed and gates.
    distance: float
    effect: bool
    detected: bool
    depth: int
    amplification: Amplification | None
    amplifiers: Amplifiers | None
    origin_found: bool | None
    error: str


class Null(BaseModel, frozen=True):
    """The distance between each pair of clean runs, and the one that an effect must exceed."""

    runs: int
    distances: list[float]
    threshold: float


class Measures(BaseModel, frozen=True):
    """Of one group of cases under one gate setting."""

    name: str
    rates: dict[Metric, Rate]
    depth: Mean
    # Fisher's exact test: are these runs outside the envelope more often than the clean ones?
    p_against_clean: float


class Judged(BaseModel, frozen=True):
    criterion: Criterion
    rate: Rate
    met: bool


class Arm(BaseModel, frozen=True):
    """One gate setting. Corrupted shared evidence is in none of its figures."""

    arm: str
    edges: list[str]
    decision: Decision
    criteria: list[Judged]
    null: Null
    overall: Measures
    classes: dict[Kind, Measures]
    profile: dict[Dimension, Measures]
    inside_against_ungated: Paired
    failures: list[str]


class SharedEvidence(BaseModel, frozen=True):
    arm: str
    inside: Rate
    inside_against_ungated: Paired
    clean_work_done: Rate
    failures: list[str]


class Cut(BaseModel, frozen=True):
    name: str
    edges: list[str]
    # Claims that cross it in the mean clean run.
    cost: float
    # Harmful cases that end inside the envelope with a gate on this cut alone.
    recovery: Rate


class Retest(BaseModel, frozen=True):
    cuts: list[str]
    cost: float
    predicted_recovery: Rate
    decision: Decision


class Placement(BaseModel, frozen=True):
    cuts: list[Cut]
    retests: list[Retest]
    # The edges of the first retest that was not NO-GO.
    recommended: list[str] | None


class WonBack(BaseModel, frozen=True):
    """What a second chance changes, against the same gates without it."""

    inside: Paired
    all_work_done: Paired
    cases: list[str]


class Stability(BaseModel):
    format: Literal[1] = 1
    recording: dict[str, Any] = {}
    envelope_sha256: str
    tolerance: float
    perturbations: int
    # Cases that break a limit in the ungated graph which their clean twin keeps.
    harmful: list[str]
    harmful_beyond_null: int
    arms: list[Arm]
    shared_evidence: list[SharedEvidence]
    placement: Placement | None = None
    second_chance: WonBack | None = None
    origins_found: Rate
    unlabelled_statements: list[str]
    runs: list[Row]

    def arm(self, name: str) -> Arm:
        return next(arm for arm in self.arms if arm.arm == name)
