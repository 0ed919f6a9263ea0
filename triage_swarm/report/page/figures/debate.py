"""The figures of `eval debate`."""

from collections.abc import Iterator

from triage_swarm.evals.debate.results import Debates, Row
from triage_swarm.report.page.plots import Cell, Figure, Grid, compared


def figures(result: Debates) -> Iterator[Figure]:
    at_chance = " That is no better than chance, so the rest says nothing about this model."
    yield compared(
        "One agent, against a debate",
        "The intervals count replicates as cases, so they are too narrow. "
        f"One agent with strong evidence is right in {result.ability} answers."
        + at_chance
        * (result.ability.low <= 0.5),
        "Arm",
        {
            _arm(row): {"Right": row.right, "Wrong": row.wrong, "Needlessly unknown": row.needless_unknown}
            for row in result.arms
        },
    )
    scored = [row for row in result.cells if row.right.n]
    rows: dict[str, list[Cell]] = {}
    for row in scored:
        rows.setdefault(_arm(row), []).append(Cell.of(row.right))
    yield Figure(
        "By question and evidence",
        'On thin evidence the right answer is "unknown".',
        [Grid("Right answers", list(dict.fromkeys(map(_question, scored))), list(rows.items()))]
        if rows
        else [],
        ["Arm", "Question, evidence", "Right", "Wrong"],
        [[_arm(row), _question(row), row.right, row.wrong] for row in scored],
    )
    if judged := {_arm(row): {"Won": row.won, "Lost": row.lost} for row in result.arms if row.won.n}:
        yield compared(
            "Trade-offs, judged against one agent's answer",
            f"The judge picked the first answer in {result.judge.picked_first}, and the same one in both "
            f"orders in {result.judge.same_in_both_orders}.",
            "Arm",
            judged,
        )


def _arm(row: Row) -> str:
    return row.arm + ", gated" * row.gated


def _question(row: Row) -> str:
    return f"{row.kind}, {row.evidence}"
