"""The loop of the method: baseline, perturb, measure, assess, place the gates, retest."""

from collections.abc import Mapping, Sequence
from typing import Any

from triage_swarm.evals.measures import unlabelled
from triage_swarm.evals.stability.placement import place_gates
from triage_swarm.evals.stability.plan import Plan
from triage_swarm.evals.stability.result import Stability
from triage_swarm.evals.stability.running import Runner
from triage_swarm.evals.stability.scoring import Assessor
from triage_swarm.evals.stability.system import UNGATED, Setting


def evaluate(
    runner: Runner,
    cuts: Mapping[str, Sequence[str]],
    plan: Plan,
    settings: Sequence[Setting],
    place: bool = True,
) -> tuple[Stability, list[Any]]:
    """Test each setting beside the ungated graph. Return the result, and a trace for each of its runs."""
    assessor = Assessor(runner, cuts, plan)
    arms = {setting.name: setting for setting in (UNGATED, *settings)}
    placement = place_gates(assessor) if place else None
    if placement and placement.recommended:
        arms["recommended"] = Setting("recommended", tuple(placement.recommended))
    trials = [trial for setting in arms.values() for trial in plan.trials(setting)]
    finished = assessor.finish(trials)
    result = Stability(
        envelope_sha256=plan.envelope_sha256,
        tolerance=plan.envelope.tolerance,
        perturbations=sum(not case.shared_evidence for case in plan.cases),
        harmful=[str(trial.case) for trial in assessor.harmful],
        judged=settings[-1].name,
        arms=[assessor.arm(setting) for setting in arms.values()],
        placement=placement,
        unlabelled_statements=unlabelled(each.seen for each in finished),
        runs=[assessor.assess(trial) for trial in trials],
    )
    return result, [each.trace for each in finished]
