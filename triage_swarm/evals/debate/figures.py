"""What `eval debate` shows."""

from triage_swarm.evals.debate import QUESTION
from triage_swarm.evals.debate.results import Debates
from triage_swarm.evals.effects import COLUMNS
from triage_swarm.report.figures import Findings, compared, listed, tabled

# What is measured, and what changes, in each effect.
TITLES = {
    "look-ups": "1 Right on look-ups: one agent to debate",
    "multi-source": "2 Right on multi-source: one agent to debate",
    "identical": "3 Right: one agent to identical debaters",
    "roles": "3 Right: identical debaters to roles",
    "identical, judged": "3 Preferred: one agent to identical debaters",
    "roles, judged": "3 Preferred: identical debaters to roles",
    "thin evidence": "4 Right on thin evidence: one agent to debate",
    "gate, wrong": "5 Wrong: ungated to gated",
    "gate, unknown": "5 Needless unknown: ungated to gated",
}
HEADLINES = {
    "identical": "With identical debaters in place of one agent, the share of right answers",
    "gate, wrong": "With a gate, the share of wrong answers",
}
TERMS = {
    "arm": "Who answers: one agent (single), copies of it that debate (identical), or debaters who each "
    "have a point of view (roles).",
    "turn": "One agent gives one fact, and its position: yes, no or unknown.",
    "gate": "A check on each turn. If the records do not support its fact, the turn is not heard or counted.",
    "look-up": "A question that one record answers. A multi-source question needs two.",
    "thin evidence": 'A needed record is missing, so the right answer is "unknown".',
    "preferred": "On a question with no right answer, how often a judge picks this answer over one agent's.",
    "needless unknown": 'The answer is "unknown", though the records settle the question.',
    **COLUMNS,
    "source": "What the study that this follows found, with far larger models.",
}


def figures(result: Debates) -> Findings:
    found = [
        f"{words} {result.effects[name].in_words()}."
        for name, words in HEADLINES.items()
        if name in result.effects
    ]
    answer = " ".join(found) or "This design has no ungated arms to compare with."
    if result.ability.n and result.ability.low <= 0.5:
        answer = "On strong evidence, one agent is not shown to beat chance, so the rest says nothing."
    effects = {TITLES[name]: effect.row() for name, effect in result.effects.items()}
    arms = {
        f"{arm.arm}, gated" if arm.gated else arm.arm: {
            "right": arm.right,
            "wrong": arm.wrong,
            "needless unknown": arm.needless_unknown,
            "turns blocked": arm.turns_blocked,
            "turns a question": arm.mean_turns,
        }
        for arm in result.arms
    }
    judge = result.judge
    checks = [
        f"One agent with strong evidence is right in {result.ability} answers.",
        f"The judge picked the answer shown first in {judge.picked_first} comparisons. Half is fair.",
        f"It picked the same answer in both orders for {judge.same_in_both_orders} pairs.",
        f"Run again with another seed, an arm kept its position in {result.same_position} cases.",
    ]
    main = [
        tabled("Effects, by hypothesis", "n counts questions.", "effect", effects),
        compared(
            "Each arm", "A question is asked several times, but the intervals count it once.", "arm", arms
        ),
    ]
    return Findings(QUESTION, answer, main, [listed("Checks on the method", checks)], TERMS)
