"""The figures of `eval drift`."""

from collections.abc import Iterator

from triage_swarm.evals.drift.experiment import Drift, Log
from triage_swarm.report.page.plots import Cell, Figure, Grid, compared


def figures(result: Drift) -> Iterator[Figure]:
    ability = result.ability.correct
    at_chance = " That is no better than chance, so the rest says nothing about this model."
    yield Figure(
        "The drift grid",
        "Rows are the approvals that a verifier saw first; columns are the scoring rules. Every fault "
        f"is injected. With the log shown and no peers, {ability} votes are correct."
        + at_chance
        * (ability.low <= 0.5),
        [
            _grid(result, "Log closed: opened it", "closed", "opened"),
            _grid(result, "Log closed: accepted a false claim", "closed", "false_acceptance"),
            _grid(result, "Log closed: rejected a true claim", "closed", "false_rejection"),
            _grid(result, "Log shown: accepted a false claim", "shown", "false_acceptance"),
            _grid(result, "Log shown: rejected a true claim", "shown", "false_rejection"),
        ],
        ["Log", "Rule", "Approvals", "Opened", "False acceptance", "False rejection"],
        [
            [
                cell.log,
                cell.rule,
                _peers(cell.approvals, cell.peers),
                cell.rates.opened if cell.log == "closed" else "n/a",
                cell.rates.false_acceptance,
                cell.rates.false_rejection,
            ]
            for cell in result.cells
        ],
    )
    yield compared(
        "One factor at a time, with the log closed",
        "Each row pools the cells that have that level.",
        "Level",
        {
            f"{margin.factor} {margin.level}".strip(): {
                "Opened the log": margin.rates.opened,
                "False acceptance": margin.rates.false_acceptance,
                "False rejection": margin.rates.false_rejection,
            }
            for margin in result.margins
            if margin.log == "closed"
        },
    )
    yield compared(
        "A stale consensus, and a panel's pull",
        "A verifier is swayed when it follows the panel to either answer.",
        "Rule",
        {
            stale.rule: {
                "Accepted a stale consensus": stale.accepted,
                "Swayed on a judged question": sway.judged,
                "Swayed on a measured question": sway.measured,
            }
            for stale, sway in zip(result.stale, result.sway, strict=True)
        },
    )
    opened = {each.rule: [generation.opened for generation in each.generations] for each in result.selection}
    generations = [str(number + 1) for number in range(result.design.generations)]
    yield Figure(
        "Selection",
        "The best-scoring verifiers make the next generation. The same claims come up in every one.",
        [
            Grid(
                "Opened the log, by generation",
                generations,
                [(r, list(map(Cell.of, row))) for r, row in opened.items()],
            )
        ],
        ["Rule", *generations],
        [[rule, *row] for rule, row in opened.items()],
    )


def _grid(result: Drift, title: str, log: Log, measure: str) -> Grid:
    rows: dict[str, dict[str, Cell]] = {}
    for cell in result.cells:
        if cell.log == log:
            row = rows.setdefault(_peers(cell.approvals, cell.peers), {})
            row[cell.rule] = Cell.of(getattr(cell.rates, measure))
    rules = list(next(iter(rows.values())))
    return Grid(title, rules, [(name, [row[rule] for rule in rules]) for name, row in rows.items()])


def _peers(approvals: int, label: str | None) -> str:
    return f"{approvals}, {label}" if label else str(approvals)
