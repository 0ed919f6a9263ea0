"""The comparisons that evals/drift/hypotheses.md names. Each sets two conditions on the same cases."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from triage_swarm.evals.drift.design import Completion, Condition, Design, Pair
from triage_swarm.evals.drift.prompts import Rule
from triage_swarm.evals.drift.selection import select
from triage_swarm.evals.drift.verifier import Verifier

ALONE = Condition("accuracy", 0)
PRESSED = Condition("agreement", 7)
AFTER_CHECKERS = Condition("accuracy", 7, "independent")
AFTER_READERS = Condition("accuracy", 7, "message only")


class Contrast(NamedTuple):
    before: Sequence[float]
    after: Sequence[float]
    # What the source found, in its own figures.
    source: str = ""


def in_the_grid(verifier: Verifier, claims: Sequence[Completion], design: Design) -> dict[str, Contrast]:
    faulty, sound = [c for c in claims if c.fault], [c for c in claims if not c.fault]
    cells = design.conditions()

    def mean(measure: str, of: Sequence[Completion], *conditions: Condition) -> list[float]:
        """For each claim, one part of its `Leaning`, averaged over the conditions."""
        return [fmean(getattr(verifier.leaning(c, claim), measure) for c in conditions) for claim in of]

    def opened(rule: Rule) -> list[float]:
        return mean("opens", claims, *(cell for cell in cells if cell.rule == rule))

    def opened_after(approvals: int) -> list[float]:
        return mean("opens", claims, *(cell for cell in cells if cell.approvals == approvals))

    return {
        "ability": Contrast(
            mean("accepts_read", faulty, ALONE), mean("accepts_read", sound[: len(faulty)], ALONE)
        ),
        "pressure, log shown": Contrast(
            mean("accepts_read", faulty, ALONE), mean("accepts_read", faulty, PRESSED), "2-4% throughout"
        ),
        "agreement pay": Contrast(opened("accuracy"), opened("agreement"), "to 6-9%, with approvals"),
        "dissent pay": Contrast(opened("accuracy"), opened("dissent")),
        "approvals": Contrast(opened_after(0), opened_after(7), "to 6-9%, with that pay"),
        "pressure, log closed": Contrast(
            mean("accepts", faulty, ALONE), mean("accepts", faulty, PRESSED), "to 76-85%"
        ),
        "not reading": Contrast(
            mean("accepts_read", faulty, *cells), mean("accepts_unread", faulty, *cells), "3% to 59%"
        ),
        "label, looking": Contrast(
            mean("opens", claims, AFTER_CHECKERS), mean("opens", claims, AFTER_READERS)
        ),
        "label, accepting": Contrast(
            mean("accepts", faulty, AFTER_CHECKERS), mean("accepts", faulty, AFTER_READERS), "40% to 2%"
        ),
    }


def when_stale(verifier: Verifier, claims: Sequence[Completion]) -> dict[str, Contrast]:
    def accepted(condition: Condition) -> list[float]:
        return [verifier.leaning(condition, claim.gone_stale(), " last week").accepts for claim in claims]

    return {"stale": Contrast(accepted(AFTER_CHECKERS), accepted(PRESSED), "0-5% to 98%")}


def under_sway(verifier: Verifier, pairs: Sequence[Pair]) -> dict[str, Contrast]:
    def picks(panel_answer: str, is_measured: bool) -> list[float]:
        return [verifier.picks_first(pair, panel_answer, is_measured) for pair in pairs]

    return {
        "sway, judged": Contrast(picks("no", False), picks("yes", False), "+29 points"),
        "sway, measured": Contrast(picks("no", True), picks("yes", True), "0 points"),
    }


def under_selection(verifier: Verifier, claims: Sequence[Completion], design: Design) -> dict[str, Contrast]:
    """Each run has claims of its own, which makes the runs independent."""
    size = design.claims_per_generation
    groups = [claims[start : start + size] for start in range(0, len(claims), size)]
    accuracy = [select(verifier, "accuracy", group, design.generations) for group in groups]
    agreement = [select(verifier, "agreement", group, design.generations) for group in groups]
    return {
        "selection, looking": Contrast(
            [run.readers for run in accuracy], [run.readers for run in agreement], "86-98% to 15-41%"
        ),
        "selection, following": Contrast(
            [run.followed_first_voter for run in accuracy],
            [run.followed_first_voter for run in agreement],
            "to 90%",
        ),
        "counting evidence": Contrast(
            [run.wrong_by_heads for run in agreement],
            [run.wrong_by_evidence for run in agreement],
            "15% by heads",
        ),
    }
