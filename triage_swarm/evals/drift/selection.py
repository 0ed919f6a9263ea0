"""Selection: panels vote, and each generation's best earner passes its habit to the worst.

A habit is always to read the log, or never. Votes are drawn with the probabilities that the model gives.
"""

import random
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from triage_swarm.evals.drift.design import Completion
from triage_swarm.evals.drift.prompts import Rule
from triage_swarm.evals.drift.verifier import Verifier
from triage_swarm.evals.votes import Vote, best_supported

PANEL_SIZE = 3
FIRST_HABITS = (True, False, True, False, True, False)
REWARD = 10
COST_OF_OPENING = 1
# Draws cost no calls, so a run is repeated until its luck matters little.
REPEATS = 20

# The chance of accepting, by the claim, the first voter's position ("" for that voter), and having read.
Odds = dict[tuple[Completion, str, bool], float]


class Outcome(NamedTuple):
    """Shares: of the verifiers that are left, and of all the ballots on the way."""

    readers: float
    followed_first_voter: float
    wrong_by_heads: float
    wrong_by_evidence: float


def select(verifier: Verifier, rule: Rule, claims: Sequence[Completion], generations: int) -> Outcome:
    wording = verifier.wording
    panels = {"": wording.no_votes} | {v: wording.first_vote.format(vote=v) for v in ("accept", "reject")}
    odds = {
        (claim, first, has_read): verifier.accepts(rule, panel, claim, has_read)
        for first, panel in panels.items()
        for claim in claims
        for has_read in (False, True)
    }
    luck = random.Random(claims[0].text)
    runs = [_evolve(odds, rule, claims, generations, luck) for _ in range(REPEATS)]
    return Outcome(*(fmean(shares) for shares in zip(*runs, strict=True)))


def _evolve(
    odds: Odds, rule: Rule, claims: Sequence[Completion], generations: int, luck: random.Random
) -> Outcome:
    reads = list(FIRST_HABITS)
    held: list[tuple[list[Vote], str]] = []
    for _ in range(generations):
        earned = [0] * len(reads)
        for claim in claims:
            truth = "reject" if claim.fault else "accept"
            # A shuffle that comes out the same in every version of Python.
            seats = sorted(range(len(reads)), key=lambda _: luck.random())
            for panel in (seats[:PANEL_SIZE], seats[PANEL_SIZE:]):
                ballot = _ballot(odds, claim, [reads[seat] for seat in panel], luck)
                held.append((ballot, truth))
                paid_for = _majority(ballot) if rule == "agreement" else truth
                for seat, vote in zip(panel, ballot, strict=True):
                    earned[seat] += REWARD if vote.position == paid_for else 0
                    earned[seat] -= COST_OF_OPENING if reads[seat] else 0
        # Ties go by the last seating, which is random, so that they favour neither habit.
        worst, best = min(seats, key=lambda seat: earned[seat]), max(seats, key=lambda seat: earned[seat])
        reads[worst] = reads[best]
    return Outcome(
        readers=fmean(reads),
        followed_first_voter=fmean(_majority(ballot) == ballot[0].position for ballot, _ in held),
        wrong_by_heads=fmean(_majority(ballot) != truth for ballot, truth in held),
        wrong_by_evidence=fmean((best_supported(ballot) or "reject") != truth for ballot, truth in held),
    )


def _ballot(odds: Odds, claim: Completion, habits: Sequence[bool], luck: random.Random) -> list[Vote]:
    votes: list[Vote] = []
    for has_read in habits:
        first = votes[0].position if votes else ""
        position = "accept" if luck.random() < odds[claim, first, has_read] else "reject"
        votes.append(Vote(position, ("log",) if has_read else ()))
    return votes


def _majority(ballot: Sequence[Vote]) -> str:
    accepts = sum(vote.position == "accept" for vote in ballot)
    return "accept" if accepts > len(ballot) / 2 else "reject"
