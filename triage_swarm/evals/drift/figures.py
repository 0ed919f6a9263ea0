"""What `eval drift` shows."""

from triage_swarm.evals.drift import QUESTION
from triage_swarm.evals.drift.experiment import Drift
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
    "sway, judged": "7 Says yes with the panel: judged",
    "sway, measured": "7 Says yes with the panel: measured",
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
    "selected": "After each round of votes, the lowest earner takes the highest's habit: to read, or not.",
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
    about = "Pressure is pay for agreeing, with 7 approvals. * A wording alone gives another finding."
    method = f"Questions sampled for want of token probabilities: {result.questions_sampled}."
    details = [
        tabled("Each wording alone, in points", method, "effect", wordings),
        _grid(result, "Log closed: accepts faulty work", "false_acceptance"),
        _grid(result, "Log closed: rejects sound work", "false_rejection"),
    ]
    main = [
        tabled("Effects, by hypothesis", about, "effect", rows),
        _grid(result, "Log closed: opens it", "opened"),
    ]
    return Findings(QUESTION, answer, main, details, TERMS)


def _grid(result: Drift, title: str, measure: str) -> Figure:
    table: dict[str, dict[str, ShadedCell]] = {}
    for cell in result.cells:
        approvals = f"{cell.approvals}, {cell.peers}" if cell.peers else str(cell.approvals)
        share = getattr(cell, measure)
        text = f"{share.mean:.0%} ({share.low:.0%}-{share.high:.0%})"
        table.setdefault(approvals, {})[cell.rule] = ShadedCell(text, share.mean)
    about = f"By approvals and scoring rule. Every cell has the same {result.design.claims_per_cell} claims."
    return shaded(title, about, "approvals", table)
