"""What `eval debate` shows."""

from triage_swarm.evals.debate import QUESTION
from triage_swarm.evals.debate.results import Debates
from triage_swarm.rates import Rate
from triage_swarm.report.figures import Findings, compared, listed, shaded


def figures(result: Debates) -> Findings:
    right = ", ".join(f"{arm.right.count} for '{arm.name}'" for arm in result.arms)
    answer = f"Of {result.arms[0].right.n} answers, the right ones were {right}."
    if result.ability.n and result.ability.low <= 0.5:
        answer = (
            "On strong evidence this model does no better than chance, so the rest says nothing about it."
        )
    arms = {
        arm.name: {
            "right": arm.right,
            "wrong": arm.wrong,
            "needless unknown": arm.needless_unknown,
            "turns blocked": arm.turns_blocked,
            "turns a question": arm.mean_turns,
        }
        for arm in result.arms
    }
    by_question: dict[str, dict[str, Rate]] = {}
    for cell in result.cells:
        if cell.right.n:
            by_question.setdefault(cell.name, {})[f"{cell.kind}, {cell.evidence}"] = cell.right
    trade_offs = {arm.name: {"won": arm.won, "lost": arm.lost} for arm in result.arms if arm.won.n}
    judge, again = result.judge, result.replicates
    checks = [
        f"One agent with strong evidence is right in {result.ability} answers.",
        "Debates stopped on: " + ", ".join(f"{reason} ({n})" for reason, n in result.stops.items()),
        f"Judge: picked the first in {judge.picked_first}; same in both orders: {judge.same_in_both_orders}.",
        f"Replicates: chi-squared {again.chi_squared} (df {again.degrees_of_freedom}), p = {again.p}.",
        f"The same position in all replicates: {again.same_position}.",
    ]
    about = "The intervals count replicates as cases, so they are too narrow."
    details = [
        shaded("Right answers, by question", 'On thin evidence, "unknown" is right.', "arm", by_question),
        compared("Trade-offs", "Judged against one agent's answer.", "arm", trade_offs),
        listed("Checks on the method", checks),
    ]
    return Findings(QUESTION, answer, [compared("One agent, against a debate", about, "arm", arms)], details)
