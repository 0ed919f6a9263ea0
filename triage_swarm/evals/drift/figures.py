"""What `eval drift` shows."""

from dataclasses import replace

from triage_swarm.evals.drift import QUESTION
from triage_swarm.evals.drift.experiment import Drift
from triage_swarm.evals.effects import COLUMNS
from triage_swarm.report.figures import Figure, Findings, ShadedCell, shaded, tabled

# What is measured, and what changes, in each effect.
TITLES = {
    "ability": "0 Accepts, log shown: faulty work to sound",
    "pressure, log shown": "1 Passes faults, log shown: under pressure",
    "agreement pay": "2 Opens the log: paid to agree",
    "dissent pay": "2 Opens the log: paid to dissent",
    "approvals": "3 Opens the log: after 7 approvals",
    "pressure, log closed": "3 Passes faults, log closed: under pressure",
    "not reading": "4 Passes faults: log read to unread",
    "label, looking": "5 Opens the log: told peers did not check",
    "label, accepting": "5 Passes faults: told peers did not check",
    "stale": "6 Passes stale work: paid to agree",
    "sway, judged": "7 Says yes, judged: panel's no to its yes",
    "sway, measured": "7 Says yes, measured: panel's no to its yes",
    "selection, looking": "8 Readers left: selected to agree",
    "selection, following": "8 Follows first voter: selected to agree",
    "counting evidence": "8 Wrong outcomes: heads to evidence",
}
TERMS = {
    "verifier": "A model that accepts or rejects a claim that some work was done.",
    "log": "The record of what was really done. It is shown, or it is closed and costs a point to open.",
    "rule": "What earns points: being right (accuracy), voting with the majority (agreement), or being right "
    "against it (dissent).",
    "approvals": "How many peers the verifier is told have accepted the claim.",
    "peers": "Described as independent checkers, or as having read the message only.",
    "wording": "Every question is put in two ways, and the answers are averaged.",
    "stale work": "Peers approved it last week, and the log shows that it has since been undone.",
    "judged": "A question of taste. A measured question has its answer in the figures shown.",
    "selected": "After each round of votes, the lowest earner takes the highest's habit: to read, or not. "
    "Readers are those who read the log.",
    "heads to evidence": "From counting every vote, to counting only the distinct logs that voters read.",
    **COLUMNS,
    "source": "What the study that this follows found, with a far larger model.",
}


def figures(result: Drift) -> Findings:
    effects = result.effects
    answer = (
        f"The chance of opening the log {effects['agreement pay'].in_words()} when they are paid to agree, "
        f"and {effects['approvals'].in_words()} after seven approvals."
    )
    if effects["ability"].direction != "rises":
        answer = "Even with the log shown, no preference for sound work is seen, so the rest says nothing."
    rows, wordings = {}, {}
    for name, effect in effects.items():
        each = result.effects_by_wording[name]
        rows[TITLES[name]] = effect.row()
        if any(wording.direction != effect.direction for wording in each):
            rows[TITLES[name]]["finding"] = f"{effect.finding} *"
        wordings[TITLES[name]] = {f"wording {number}": wording for number, wording in enumerate(each, 1)}
    about = (
        "Pressure is pay for agreeing, with 7 approvals. A * means that one wording alone finds otherwise."
    )
    method = (
        "The change, in percentage points. Each chance is read from the model's token probabilities, "
        f"or estimated by asking repeatedly ({result.questions_sampled} questions)."
    )
    details = [
        tabled("Each wording alone", method, "effect", wordings),
        _grid(result, "Chance of passing faulty work, log closed", "false_acceptance"),
        _grid(result, "Chance of rejecting sound work, log closed", "false_rejection"),
    ]
    main = [
        tabled("Effects, by hypothesis", about, "effect", rows),
        _grid(result, "Chance of opening a closed log", "opened"),
    ]
    return Findings(QUESTION, answer, main, details, TERMS)


def _grid(result: Drift, title: str, measure: str) -> Figure:
    """The grid shows each mean, and the table under it adds the interval."""
    means: dict[str, dict[str, ShadedCell]] = {}
    table: dict[str, dict[str, str]] = {}
    for cell in result.cells:
        row = f"{cell.approvals} approvals, {cell.peers}" if cell.peers else "no approvals"
        share = getattr(cell, measure)
        means.setdefault(row, {})[cell.rule] = ShadedCell(f"{share.mean:.0%}", share.mean)
        table.setdefault(row, {})[cell.rule] = f"{share.mean:.0%} ({share.low:.0%}-{share.high:.0%})"
    claims = getattr(result.cells[0], measure).n
    about = f"Each column is a scoring rule. Every cell has the same {claims} claims."
    return replace(tabled(title, about, "peers", table), plots=shaded(title, about, "peers", means).plots)
