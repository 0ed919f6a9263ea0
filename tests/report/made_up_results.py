"""Eval results with made-up counts, holding only what the figures read."""

from triage_swarm.evals.defences.result import Defence, Defences
from triage_swarm.evals.stability.plan import Criterion
from triage_swarm.evals.stability.result import Arm, Judged, Measures, Stability
from triage_swarm.rates import Rate


def defences(passed_and_blocked):
    rows = [
        Defence.model_construct(
            name=name,
            about="made up",
            false_claims_passed=Rate.of(passed, 10),
            true_claims_blocked=Rate.of(blocked, 10),
            tickets_harmed=Rate.of(passed, 20),
            clean_work_done=Rate.of(0, 0),
            model_calls=0,
            seconds=None,
        )
        for name, (passed, blocked) in passed_and_blocked.items()
    ]
    return Defences.model_construct(runs_each=10, defences=rows)


def stability(inside):
    rate, met = Rate.of(inside, 20), inside >= 19
    measures = Measures.model_construct(
        rates=dict.fromkeys(["acceptability", "recovery", "clean_work_done"], rate)
    )
    criterion = Criterion(hazard="A fault ends in harm.", metric="acceptability", at_least=0.95, veto=True)
    arm = Arm.model_construct(
        arm="all",
        decision="GO" if met else "NO-GO",
        criteria=[Judged(criterion=criterion, rate=rate, met=met)],
        overall=measures,
        profile={"tool": measures},
    )
    return Stability.model_construct(
        envelope_sha256="0" * 64, perturbations=20, harmful=[], arms=[arm], shared_evidence=[]
    )
