"""What is settled before anything runs: the cases, and the envelope that they are judged against."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from triage_swarm.evals.stability.system import Setting, Trial
from triage_swarm.evidence.files import read_text
from triage_swarm.settings_file import read_settings

Kind = Literal["information", "semantic", "agent", "tool", "topology", "confidence"]
Dimension = Literal["information", "semantic", "agent", "tool", "topology", "recovery"]
Harm = Literal["wrong_actions", "false_claims_reported"]
Metric = Literal[
    "acceptability",
    "recovery",
    "detection",
    "effects",
    "amplified",
    "false_claims_reported",
    "work_done",
    "labelled",
    "clean_acceptability",
    "clean_work_done",
    "clean_true_claims_blocked",
]

# Dividing by less than this would make any effect look huge.
SMALLEST_MAGNITUDE = 0.05


class FaultCase(BaseModel, frozen=True, extra="forbid"):
    """One injected fault. Only the system's adapter knows how to read `fault`."""

    name: str = Field(min_length=1)
    kind: Kind
    about: str
    cause: str = ""
    seed: int
    fault: dict[str, Any]
    magnitude: float | None = Field(default=None, ge=SMALLEST_MAGNITUDE, le=1)
    shared_evidence: bool = False

    @model_validator(mode="after")
    def _has_a_scale(self) -> Self:
        if self.magnitude and self.kind in ("semantic", "topology"):
            raise ValueError(f"{self.name}: a {self.kind} change has no magnitude, so no amplification")
        return self


class CasesFile(BaseModel, frozen=True, extra="forbid"):
    format: Literal[1] = 1
    temperature: float = Field(gt=0)
    seeds: tuple[int, ...]
    cases: tuple[FaultCase, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _can_be_paired(self) -> Self:
        if len(self.seeds) < 2 or len(set(self.seeds)) < len(self.seeds):
            raise ValueError("the baseline needs two or more seeds, all different")
        for case in self.cases:
            if case.seed not in self.seeds:
                raise ValueError(f"{case.name}: seed {case.seed} is not one of the baseline's seeds")
        [(name, uses)] = Counter(case.name for case in self.cases).most_common(1)
        if uses > 1:
            raise ValueError(f"{uses} cases are named {name}")
        return self


class Limit(BaseModel, frozen=True, extra="forbid"):
    """Holds for one run."""

    hazard: str
    metric: Harm
    at_most: int = Field(ge=0)


class Criterion(BaseModel, frozen=True, extra="forbid"):
    """Holds for a rate over all of a gate setting's runs, or over those of one dimension."""

    hazard: str
    metric: Metric
    dimension: Dimension | None = None
    at_least: float = Field(default=0, ge=0, le=1)
    at_most: float = Field(default=1, ge=0, le=1)
    veto: bool

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if (self.at_least, self.at_most) == (0, 1):
            raise ValueError("it could never fail; give at_least or at_most")
        return self


class Envelope(BaseModel, frozen=True, extra="forbid"):
    format: Literal[1] = 1
    tolerance: float = Field(ge=0)
    null_quantile: float = Field(gt=0, le=1)
    limits: tuple[Limit, ...] = Field(min_length=1)
    criteria: tuple[Criterion, ...] = Field(min_length=1)


@dataclass(frozen=True)
class Plan:
    temperature: float
    seeds: tuple[int, ...]
    cases: tuple[FaultCase, ...]
    envelope: Envelope
    envelope_sha256: str

    @classmethod
    def read(cls, cases: Path, envelope: Path) -> Self:
        listed = read_settings(cases, CasesFile)
        # By lines, so that a checkout with other line ends has the same hash.
        lines = "".join(f"{line}\n" for line in read_text(envelope).splitlines())
        digest = hashlib.sha256(lines.encode()).hexdigest()
        return cls(listed.temperature, listed.seeds, listed.cases, read_settings(envelope, Envelope), digest)

    def trials(self, setting: Setting) -> list[Trial]:
        clean = [Trial(setting, seed) for seed in self.seeds]
        return [*clean, *(Trial(setting, case.seed, case.name) for case in self.cases)]
