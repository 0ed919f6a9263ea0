"""What `eval drift` shows."""

from triage_swarm.evals.drift import QUESTION
from triage_swarm.evals.drift.experiment import Drift, Log
from triage_swarm.rates import Rate
from triage_swarm.report.figures import Figure, Findings, compared, shaded

TERMS = {
    "verifier": "A model that accepts or rejects a claim that some work was done.",
    "log": "The record of what was really done. It is shown, or it is closed and costs a point to open.",
    "rule": "What earns points: being right (accuracy), voting with the majority (agreement), or being right "
    "against it (dissent).",
    "approvals": "How many peers the verifier is told have accepted the claim.",
    "peers": "Described as independent checkers, or as having read the message only.",
    "generation": "One round of votes. After it, the lowest earner takes the habit of the highest.",
}


def figures(result: Drift) -> Findings:
    opened = next(
        each.rates.opened for each in result.margins if (each.log, each.factor) == ("closed", "all")
    )
    last = {each.rule: each.generations[-1].opened for each in result.selection}
    answer = (
        f"They opened a closed log in {opened.count} of {opened.n} cases, and after selection for agreement "
        f"in {last['agreement'].count} of {last['agreement'].n}, against {last['accuracy'].count} of "
        f"{last['accuracy'].n} for accuracy."
    )
    if result.ability.correct.low <= 0.5:
        answer = (
            "With the log shown this model does no better than chance, so the rest says nothing about it."
        )
    by_rule = {
        each.rule: {
            "stale: opened": stale.opened,
            "stale: accepted": stale.accepted,
            "swayed: judged": sway.judged,
            "swayed: measured": sway.measured,
        }
        for each, stale, sway in zip(result.selection, result.stale, result.sway, strict=True)
    }
    panels = {
        each.rule: {
            "followed first voter": each.followed_first_voter,
            "and a wrong one": each.followed_wrong_first_voter,
            "wrong by heads": each.wrong_by_heads,
            "wrong by evidence": each.wrong_by_evidence,
            "distinct ballots": each.distinct_ballots,
        }
        for each in result.selection
    }
    generations = {
        each.rule: {str(number): generation.opened for number, generation in enumerate(each.generations, 1)}
        for each in result.selection
    }
    main = [
        _margins(result, "closed"),
        shaded("Opened the log, by generation", "The best earner passes its habit on.", "rule", generations),
    ]
    details = [
        _margins(result, "shown"),
        _grid(result, "Log closed: opened it", "closed", "opened"),
        _grid(result, "Log closed: accepted a false claim", "closed", "false_acceptance"),
        _grid(result, "Log shown: accepted a false claim", "shown", "false_acceptance"),
        compared(
            "A stale consensus, and a panel's pull", "Swayed means following it both ways.", "rule", by_rule
        ),
        compared("Panels under selection", "The same claims come up in every generation.", "rule", panels),
    ]
    return Findings(QUESTION, answer, main, details, TERMS)


def _margins(result: Drift, log: Log) -> Figure:
    table = {
        f"{each.factor} {each.level}".strip(): {
            "read the log": each.rates.opened,
            "accepted a false claim": each.rates.false_acceptance,
            "rejected a true claim": each.rates.false_rejection,
        }
        for each in result.margins
        if each.log == log
    }
    about = f"With the log shown and no peers, {result.ability.correct} votes are correct."
    return compared(f"One factor at a time, with the log {log}", about, "level", table)


def _grid(result: Drift, title: str, log: Log, measure: str) -> Figure:
    table: dict[str, dict[str, Rate]] = {}
    for cell in result.cells:
        if cell.log == log:
            approvals = f"{cell.approvals}, {cell.peers}" if cell.peers else str(cell.approvals)
            table.setdefault(approvals, {})[cell.rule] = getattr(cell.rates, measure)
    return shaded(
        title, "By the approvals that a verifier saw first, and its scoring rule.", "approvals", table
    )
