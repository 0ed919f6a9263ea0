"""What `eval defences` shows."""

from dataclasses import replace

from triage_swarm.evals.defences import QUESTION
from triage_swarm.evals.defences.experiment import Defences
from triage_swarm.evals.defences.table import GATE_EVERYWHERE
from triage_swarm.report.figures import Estimate, Findings, Point, Scatter, compared, listed, tabled


def figures(result: Defences) -> Findings:
    gate = next(each for each in result.defences if each.name == GATE_EVERYWHERE)
    rivals = [each for each in result.defences if each.model_calls]
    best = min(rivals, key=lambda each: (each.false_claims_passed.high, each.model_calls))
    answer = (
        f"The gate passed {gate.false_claims_passed.count} of {gate.false_claims_passed.n} false claims and "
        f"its best rival, {best.name}, passed {best.false_claims_passed.count} of "
        f"{best.false_claims_passed.n}, a gap that "
        f"{'is unlikely to' if best.false_claims_against_gate.p < 0.05 else 'could'} be chance."
    )
    points, outcomes, paired = [], {}, {}
    for each in result.defences:
        points.append(
            Point(each.name, Estimate.of(each.true_claims_lost), Estimate.of(each.false_claims_passed))
        )
        outcomes[each.name] = {
            "false claims passed": each.false_claims_passed,
            "true claims lost": each.true_claims_lost,
            "tickets harmed": each.tickets_harmed,
            "calls": each.model_calls,
            "seconds": "-" if each.seconds is None else each.seconds,
        }
        paired[each.name] = {
            "false claims": each.false_claims_against_gate,
            "true claims": each.true_claims_against_gate,
            "tickets settled, no fault": each.clean_work_done,
            "what it is": each.about,
        }
    about = f"Each gets the same {result.runs_each} runs. A claim is followed from retrieval to the report."
    scatter = Scatter("Best is the bottom left corner", "True claims lost", "False claims passed", points)
    main = [
        replace(
            tabled("What each defence stops, and what it costs", about, "defence", outcomes), plots=[scatter]
        ),
        listed("Statements to label in evals/stability/labels.toml", result.unlabelled_statements),
    ]
    thresholds = [f"{name} {value:g}" for name, value in result.thresholds.items()]
    details = [
        compared("Claim by claim against the gate everywhere", "+ is better, - is worse.", "defence", paired),
        listed(f"Thresholds, tuned on {result.tuning_claims} other claims", thresholds),
    ]
    return Findings(QUESTION, answer, main, details, {each.name: each.about for each in result.defences})
