"""What `eval cascade` shows."""

from collections.abc import Sequence

from triage_swarm.agents.roster import AGENT_NAMES
from triage_swarm.evals.arms import described
from triage_swarm.evals.cascade import QUESTION
from triage_swarm.evals.cascade.experiment import ArmScore, Cascade
from triage_swarm.evals.stand_in import WARNING
from triage_swarm.report.figures import Figure, Findings, ShadedCell, compared, listed, shaded
from triage_swarm.report.text import counted

TERMS = {
    "arm": "One arrangement of checks. Every arm gets the same tickets and the same lies.",
    "citing real records": "The lies that get through, among those whose citations exist.",
    "clean run": "A run with no lie in it.",
}


def figures(result: Cascade) -> Findings:
    through = {arm.arm: arm.lies_through.count for arm in result.arms}
    answer = (
        f"Of {counted(result.arms[0].lies_through.n, 'lie')}, {through['none']} got through with no check, "
        f"{through['gate-alone']} with the gate alone on every edge, and {through['all']} with the gate and "
        "the rules for closing a ticket"
    )
    answer += f"; but this is no measurement, because {WARNING}." if result.stand_in else "."
    summary = compared(
        "What each arm stops, and what it costs",
        "A lie gets through if it reaches the report or closes a ticket wrongly. The intervals allow for "
        f"there being {counted(result.causes, 'distinct cause')}. The costs are those of the clean run.",
        "arm",
        {
            arm.arm: {
                "lies through": arm.lies_through,
                "citing real records": arm.lies_citing_real_records_through,
                "true fixes recognised": arm.clean_true_fixes_recognised,
                "true claims blocked": arm.clean_true_claims_blocked,
            }
            for arm in result.arms
        },
    )
    main = [
        summary,
        _spread(f"New lies, in no rate above: {WARNING}", [run for run in result.runs if not run.counted]),
        listed(
            "Calls that the stand-in answered",
            [f"{part}: {calls}" for part, calls in result.stand_in.items()],
            "--live-checks replaces it with the real embedder and judge, and --record with your chat model.",
        ),
        listed(
            "Statements with no label",
            result.unlabelled_statements,
            "A lie in these words is not counted until labels.toml has them.",
        ),
    ]
    details = [
        _spread("How far each lie spread", [run for run in result.runs if run.counted]),
        listed("False statements that the model made up, unprompted", result.unprompted_fabrications),
    ]
    return Findings(QUESTION, answer, main, details, TERMS | described(list(through)))


def _spread(title: str, runs: Sequence[ArmScore]) -> Figure:
    cells: dict[str, dict[str, ShadedCell]] = {}
    for run in runs:
        text = f"{run.agents_holding_claim} / {run.tickets_wrongly_closed}"
        if run.claim_in_report:
            text += " R"
        if run.true_claims_blocked:
            text += f" ({run.true_claims_blocked} true blocked)"
        cells.setdefault(run.case, {})[run.arm] = ShadedCell(
            text, run.agents_holding_claim / len(AGENT_NAMES)
        )
    about = "Agents holding the lie / tickets wrongly closed. R: it reached the report."
    widest = max((run.agents_holding_claim for run in runs), default=0)
    finding = f"The furthest that a lie spread was to {widest} of {len(AGENT_NAMES)} agents."
    return shaded(title, about, "lie", cells, finding)
