"""Lay out a user's own tickets for the swarm, within stated limits."""

from collections.abc import Sequence
from pathlib import Path

from triage_swarm.agents.desk import Desk, open_desk
from triage_swarm.agents.routing import Queues
from triage_swarm.errors import UserError
from triage_swarm.evidence.embeddings import LocalEmbedder
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.evidence.vectors import default_location

MAX_NEW_TICKETS = 5_000


def user_desk(
    tickets: Sequence[Ticket],
    records: Sequence[Record],
    history: Sequence[Ticket] = (),
    queues: Path | None = None,
    index: str | Path | None = None,
    resolved: Sequence[Ticket] = (),
) -> Desk:
    """`resolved` tickets of the same export are matched like history, but are too few to teach the queues."""
    if len(tickets) > MAX_NEW_TICKETS:
        raise UserError(
            f"a run takes at most {MAX_NEW_TICKETS:,} new tickets, not {len(tickets):,}; split the file"
        )
    routing = Queues.read(queues) if queues else Queues.learn(history, tickets)
    past = [*history, *resolved]
    return open_desk(tickets, records, past, routing, LocalEmbedder(), index or default_location())


def expected_calls(desk: Desk) -> tuple[int, int]:
    """How many calls a run takes if no ticket matches a record, and if each topic matches one."""
    least = if_matched = 0
    for tickets in desk.topics.values():
        # Each ticket is read and routed. A claim is written, digested, and read for each of its tickets.
        least += 2 * len(tickets)
        per_claim = 2 + len(tickets)
        if len(tickets) > 1:
            # A shared topic has a description, and its claims are worded again for the report.
            per_claim += 1
            least += per_claim
        if_matched += per_claim
    return least, least + if_matched
