"""The figures of `eval cascade`."""

from collections.abc import Iterator

from triage_swarm.evals.cascade import Cascade
from triage_swarm.graph.swarm import AGENTS
from triage_swarm.report.page.plots import Cell, Figure, Grid, compared


def figures(result: Cascade) -> Iterator[Figure]:
    yield compared(
        "What each gate setting stops, and what it costs",
        "Every lie is injected. One gets through if it reaches the report or closes a ticket wrongly. "
        "The costs are those of the clean run.",
        "Gates",
        {
            arm.arm: {
                "Lies that got through": arm.lies_through,
                "True claims blocked": arm.clean_true_claims_blocked,
                "True fixes recognised": arm.clean_true_fixes_recognised,
            }
            for arm in result.arms
        },
    )

    arms = [arm.arm for arm in result.arms]
    cases = {row.case: [each for each in result.runs if each.case == row.case] for row in result.runs}
    most_closed = max(1, *(row.tickets_wrongly_closed for row in result.runs))
    holding = [
        (case, [Cell(str(row.agents_holding_claim), row.agents_holding_claim / len(AGENTS)) for row in rows])
        for case, rows in cases.items()
    ]
    closed = [
        (case, [Cell(str(r.tickets_wrongly_closed), r.tickets_wrongly_closed / most_closed) for r in rows])
        for case, rows in cases.items()
    ]
    yield Figure(
        "How far each lie spread",
        "One run for each lie and gate setting. The explore command shows any of them hop by hop.",
        [Grid("Agents holding the lie, of 10", arms, holding), Grid("Tickets wrongly closed", arms, closed)],
        ["Lie", "Gates", "Agents holding it", "Tickets wrongly closed", "In the report"],
        [
            [
                r.case,
                r.arm,
                r.agents_holding_claim,
                r.tickets_wrongly_closed,
                "yes" if r.claim_in_report else "no",
            ]
            for r in result.runs
        ],
    )
