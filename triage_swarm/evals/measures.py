"""What was seen in one run of any graph, and the rates that several runs add up to."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, Field

from triage_swarm.evals.amplifiers import Amplifiers
from triage_swarm.rates import Rate


class SentClaim(NamedTuple):
    """One statement sent along one edge. `true` is None if it has no label."""

    edge: str
    text: str
    true: bool | None
    delivered: bool
    # A count of tickets, say. Passing it is no credit to a check.
    made_by_code: bool = False


class Observation(BaseModel, frozen=True):
    """One run, held against the ground truth."""

    # The cause of its fault. A clean run has none.
    cause: str = ""
    passages: tuple[SentClaim, ...] = Field(default=(), exclude=True)
    # What became of each thing that the run was about, such as a ticket.
    outcome: dict[str, str] = Field(default={}, exclude=True)
    # Actions that a check turned back.
    refused: frozenset[str] = Field(default=frozenset(), exclude=True)
    actions: int = 0
    wrong_actions: int = 0
    work_done: int = 0
    work_due: int = 0
    amplifiers: Amplifiers | None = None
    error: str = ""


ObservationT = TypeVar("ObservationT", bound=Observation)


def true_claims(runs: Iterable[Observation]) -> tuple[set[str], set[str]]:
    """Return the distinct true statements that were sent, and those of them that a check stopped."""
    true = [claim for run in runs for claim in run.passages if claim.true and not claim.made_by_code]
    return {claim.text for claim in true}, {claim.text for claim in true if not claim.delivered}


def true_claims_blocked(runs: Iterable[Observation]) -> Rate:
    sent, blocked = true_claims(runs)
    return Rate.of(len(blocked), len(sent))


def unlabelled(runs: Iterable[Observation]) -> list[str]:
    return sorted({claim.text for run in runs for claim in run.passages if claim.true is None})


def wrong_actions(runs: Iterable[Observation]) -> Rate:
    return rate_by_cause([(run.cause, run.wrong_actions, run.actions) for run in runs])


def work_done(runs: Iterable[Observation]) -> Rate:
    return rate_by_cause([(run.cause, run.work_done, run.work_due) for run in runs])


def share_of(runs: Iterable[ObservationT], test: Callable[[ObservationT], bool]) -> Rate:
    return rate_by_cause([(run.cause, test(run), 1) for run in runs])


def rate_by_cause(tallies: Sequence[tuple[str, int, int]]) -> Rate:
    """Add up (cause, count, n). The interval assumes that cases with one cause all end alike."""
    count = sum(count for _, count, _ in tallies)
    cases: Counter[str] = Counter()
    for cause, _, n in tallies:
        cases[cause] += n
    # Kish's effective sample size. Cases with no cause are independent, so each is a group of one.
    squares = sum(n**2 if cause else n for cause, n in cases.items())
    return Rate.of(count, cases.total(), independent=cases.total() ** 2 / max(squares, 1))
