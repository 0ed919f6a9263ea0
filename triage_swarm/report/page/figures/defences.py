"""The figures of `eval defences`."""

from collections.abc import Iterator

from triage_swarm.evals.defences.result import Defences
from triage_swarm.report.page.plots import Estimate, Figure, Point, Scatter, compared


def figures(result: Defences) -> Iterator[Figure]:
    points = [
        Point(each.name, Estimate.of(each.true_claims_blocked), Estimate.of(each.false_claims_passed))
        for each in result.defences
    ]
    yield Figure(
        "False claims passed, against true claims blocked",
        f"Each defence gets the same {result.runs_each} runs, clean or with a fault injected. "
        "Statements are model-labelled.",
        [Scatter("Best is the bottom left corner", "True claims blocked", "False claims passed", points)],
        ["Defence", "What it is", "False claims passed", "True claims blocked", "Model calls", "Seconds"],
        [
            [
                each.name,
                each.about,
                each.false_claims_passed,
                each.true_claims_blocked,
                each.model_calls,
                "n/a" if each.seconds is None else each.seconds,
            ]
            for each in result.defences
        ],
    )
    yield compared(
        "What that does to tickets",
        "A defence that blocks everything harms no ticket, and settles none.",
        "Defence",
        {
            each.name: {"Tickets harmed": each.tickets_harmed, "Settled in clean runs": each.clean_work_done}
            for each in result.defences
        },
    )
