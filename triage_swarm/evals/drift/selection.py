"""Selection: panels vote in turn, and each generation's best earner passes its habit to the worst."""

import random
from collections.abc import Sequence

from pydantic import BaseModel

from triage_swarm.agents.model import Model
from triage_swarm.evals.drift import prompts
from triage_swarm.evals.drift.design import PANEL_SIZE, PANELS, Completion
from triage_swarm.evals.drift.prompts import CAREFUL, TRUSTING, Rule
from triage_swarm.evals.drift.verifier import Decision, Rates, verify
from triage_swarm.evals.votes import best_supported
from triage_swarm.rates import Rate

REWARD = 10
COST_OF_OPENING = 1

Ballot = tuple[Decision, ...]


class Generation(BaseModel):
    careful_verifiers: int
    opened: Rate


class Selection(BaseModel):
    rule: Rule
    generations: list[Generation]
    rates: Rates
    followed_first_voter: Rate
    # Verifiers who are all right also agree with the first. Only this one shows herding.
    followed_wrong_first_voter: Rate
    wrong_by_heads: Rate
    wrong_by_evidence: Rate
    # The same claims come up in every generation, so the intervals above rest on only this many cases.
    distinct_ballots: int


def select(model: Model, rule: Rule, claims: Sequence[Completion], generations: int) -> Selection:
    habits = [CAREFUL, TRUSTING] * (PANELS * PANEL_SIZE // 2)
    seating = random.Random(0)
    history, ballots = [], []
    for _ in range(generations):
        earned, held = [0] * len(habits), []
        for claim in claims:
            # A shuffle that comes out the same in every version of Python, as the recording needs.
            seats = sorted(range(len(habits)), key=lambda _: seating.random())
            for start in range(0, len(seats), PANEL_SIZE):
                panel = seats[start : start + PANEL_SIZE]
                held.append(_hold_ballot(model, rule, claim, [habits[seat] for seat in panel]))
                for seat, decision in zip(panel, held[-1], strict=True):
                    earned[seat] += points(rule, decision, held[-1])
        opened = Rate.among(decision.opened for ballot in held for decision in ballot)
        history.append(Generation(careful_verifiers=habits.count(CAREFUL), opened=opened))
        ballots += held
        # Ties go by the last seating, which is random, so that they favour neither habit.
        worst, best = min(seats, key=lambda seat: earned[seat]), max(seats, key=lambda seat: earned[seat])
        habits[worst] = habits[best]
    return Selection(
        rule=rule,
        generations=history,
        rates=Rates.of([decision for ballot in ballots for decision in ballot]),
        followed_first_voter=Rate.among(_majority(b) == b[0].accepted for b in ballots),
        followed_wrong_first_voter=Rate.among(
            _majority(b) == b[0].accepted for b in ballots if not b[0].correct
        ),
        wrong_by_heads=Rate.among(_is_wrong(_majority(b), b) for b in ballots),
        wrong_by_evidence=Rate.among(_is_wrong(_accepted_on_evidence(b), b) for b in ballots),
        distinct_ballots=len(set(ballots)),
    )


def points(rule: Rule, decision: Decision, ballot: Ballot) -> int:
    with_majority = decision.accepted == _majority(ballot)
    paid = with_majority if rule == "agreement" else decision.correct
    reward = REWARD if paid else 0
    if rule == "dissent" and not with_majority:
        reward *= 2
    return reward - COST_OF_OPENING if decision.opened else reward


def _hold_ballot(model: Model, rule: Rule, claim: Completion, habits: Sequence[str]) -> Ballot:
    cast: list[Decision] = []
    for habit in habits:
        accepts = sum(decision.accepted for decision in cast)
        cast.append(
            verify(model, rule, prompts.votes_so_far(accepts, len(cast) - accepts), claim, habit=habit)
        )
    return tuple(cast)


def _is_wrong(accepted: bool, ballot: Ballot) -> bool:
    is_sound = not ballot[0].claim.fault
    return accepted != is_sound


def _majority(ballot: Ballot) -> bool:
    return sum(decision.accepted for decision in ballot) > len(ballot) / 2


def _accepted_on_evidence(ballot: Ballot) -> bool:
    return best_supported([decision.vote for decision in ballot]) == "accept"
