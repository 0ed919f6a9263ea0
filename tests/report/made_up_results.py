"""Findings with made-up counts."""

from triage_swarm.evals.defences.experiment import Defence, Defences
from triage_swarm.evals.defences.figures import figures
from triage_swarm.evals.paired import Paired
from triage_swarm.rates import Rate
from triage_swarm.report.page import eval_page


def defences_page(passed_and_lost):
    even = Paired(gained=0, lost=0, p=1)
    rows = [
        Defence.model_construct(
            name=name,
            about="made up",
            false_claims_passed=Rate.of(passed, 10),
            true_claims_lost=Rate.of(lost, 10),
            tickets_harmed=Rate.of(passed, 20),
            clean_work_done=Rate.of(0, 0),
            model_calls=1,
            seconds=None,
            false_claims_against_gate=even,
            true_claims_against_gate=even,
        )
        for name, (passed, lost) in ({"gate-everywhere": (5, 5)} | passed_and_lost).items()
    ]
    result = Defences(runs_each=10, tuning_claims=0, thresholds={}, defences=rows, unlabelled_statements=[])
    return eval_page("defences", result, findings=figures(result))
