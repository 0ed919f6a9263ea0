"""What `eval defences` reports."""

from typing import Any, Literal

from pydantic import BaseModel

from triage_swarm.evals.paired import Paired
from triage_swarm.rates import Rate


class Defence(BaseModel, frozen=True):
    name: str
    about: str
    edges: list[str]
    false_claims_passed: Rate
    true_claims_blocked: Rate
    tickets_harmed: Rate
    clean_work_done: Rate
    # The check's own distinct chat calls over the whole eval, and the time that it took when recorded.
    model_calls: int
    seconds: float | None
    # Gained: claims that this defence gets right and the gate everywhere gets wrong.
    false_claims_against_gate: Paired
    true_claims_against_gate: Paired
    passed: list[str]
    blocked: list[str]


class Defences(BaseModel):
    format: Literal[1] = 1
    recording: dict[str, Any] = {}
    runs_each: int
    tuning_claims: int
    thresholds: dict[str, float]
    defences: list[Defence]
    unlabelled_statements: list[str]
