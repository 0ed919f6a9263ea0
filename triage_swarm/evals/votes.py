"""Count a panel's votes by the evidence behind them: three votes on one record are one source."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from triage_swarm.report.text import counted


class Vote(NamedTuple):
    position: str
    # Ids of records. What another agent said is never one.
    evidence: tuple[str, ...] = ()


def sources(votes: Iterable[Vote], position: str) -> set[str]:
    return {record for vote in votes if vote.position == position for record in vote.evidence}


def best_supported(votes: Sequence[Vote]) -> str | None:
    """Return the position with the most distinct sources, or None if there is no single one."""
    support = {vote.position: len(sources(votes, vote.position)) for vote in votes}
    leaders = [position for position, count in support.items() if count == max(support.values())]
    return leaders[0] if len(leaders) == 1 else None


def tally(votes: Sequence[Vote]) -> str:
    """Word the count, as in "yes: 2 votes, 1 source; no: 1 vote, 0 sources"."""
    counts = []
    for position in dict.fromkeys(vote.position for vote in votes):
        heads, records = sum(vote.position == position for vote in votes), len(sources(votes, position))
        counts.append(f"{position}: {counted(heads, 'vote')}, {counted(records, 'source')}")
    return "; ".join(counts) or "no votes"
