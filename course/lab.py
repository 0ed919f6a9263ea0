"""What the lessons experiment with. None of it needs a model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from triage_swarm.evals.stability.adapter import SwarmAdapter
from triage_swarm.evals.stability.plan import Criterion, Metric
from triage_swarm.evals.stability.result import Decision
from triage_swarm.evals.stability.running import one_by_one
from triage_swarm.evals.stability.scoring import Assessor, decide, judge
from triage_swarm.evals.stability.system import UNGATED, Setting, Trial
from triage_swarm.evidence.corpus import open_corpus
from triage_swarm.gate import Claim, EvidenceStore, Gate, MemoryStore, Verdict
from triage_swarm.gate.statement_kinds import StatementKind
from triage_swarm.graph.edges import EDGES
from triage_swarm.graph.guard import Guard
from triage_swarm.rates import Rate
from triage_swarm.replay.recording import Recording
from triage_swarm.shipped_files import shipped

# Of evals/stability/cases.toml. The first two do harm with no gate, and the rest do none.
FAULTS = ("no-such-entry", "another-bug", "terse-ticket", "misspelt-ticket", "intake-cut-off")
BLOCK_ALL = Setting("block everything", EDGES, variant="block everything")


class _NeverObjects:
    """Takes each sentence for a plain statement of fact, and finds it supported."""

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        kinds = {kind.value for kind in StatementKind}
        return [0.0 if statement in kinds else 1.0 for _, statement in pairs]


def code_only_gate(store: EvidenceStore | None = None) -> Gate:
    """The real gate, less its third question. It is for lessons: most lies get past it."""
    return Gate(store, _NeverObjects())


def larkpad_records() -> EvidenceStore:
    return MemoryStore(open_corpus(shipped("corpus")).records)


class _BlockEverything:
    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        return [Verdict(passed=False, reason="this check blocks everything") for _ in claims]


class _Swarm(SwarmAdapter):
    def guard(self, trial: Trial) -> Guard:
        return Guard(_BlockEverything()) if trial.setting == BLOCK_ALL else super().guard(trial)


@cache
def stability_rates() -> dict[str, dict[Metric, Rate]]:
    """Run a small stability test on three settings."""
    with Recording("stability").playing() as recording:
        swarm = _Swarm(recording)
        cases = tuple(case for case in swarm.plan.cases if case.name in FAULTS)
        plan = replace(swarm.plan, cases=cases, seeds=tuple(sorted({case.seed for case in cases})))
        assessor = Assessor(one_by_one(swarm), swarm.cuts, plan)
        settings = {"no gate": UNGATED, "the gate": Setting("all", EDGES), BLOCK_ALL.name: BLOCK_ALL}
        return {name: assessor.arm(setting).overall.rates for name, setting in settings.items()}


def decisions(criteria: Sequence[Criterion]) -> dict[str, Decision]:
    return {
        name: decide([judge(criterion, rates[criterion.metric]) for criterion in criteria])
        for name, rates in stability_rates().items()
    }
