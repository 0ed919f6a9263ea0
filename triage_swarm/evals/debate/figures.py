"""What `eval debate` shows."""

from triage_swarm.evals.debate import QUESTION
from triage_swarm.evals.debate.results import Debates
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
    "look-up": "A question that one record answers. A multi-source question needs two.",
    "thin evidence": 'A needed record is missing, so the right answer is "unknown".',
    "preferred": "On a question with no right answer, how often a judge picks this answer over one agent's.",
    "needless unknown": 'The answer is "unknown", though the records settle the question.',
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
        f"Judge: picked the first in {judge.picked_first}; same in both orders: {judge.same_in_both_orders}.",
        f"The same position in all replicates: {result.same_position}.",
    ]
    main = [
        tabled("Effects, by hypothesis", "n counts questions.", "effect", effects),
        compared("Each arm", "The intervals count each question once.", "arm", arms),
    ]
    return Findings(QUESTION, answer, main, [listed("Checks on the method", checks)], TERMS)
