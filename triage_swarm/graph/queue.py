"""Lay out a user's own tickets for the swarm, within stated limits."""

from collections.abc import Sequence
from pathlib import Path

from triage_swarm.agents import prompts
from triage_swarm.agents.desk import RECORDS_PER_TOPIC, Desk, open_desk
from triage_swarm.agents.queues import Queues
from triage_swarm.errors import UserError
from triage_swarm.evidence.embeddings import LocalEmbedder
from triage_swarm.evidence.index import default_location
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.tickets import Ticket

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
    lanes = Queues.read(queues) if queues else Queues.learn(history, tickets)
    past = [*history, *resolved]
    return open_desk(tickets, records, past, lanes, LocalEmbedder(), index or default_location())


def expected_calls(desk: Desk) -> tuple[int, int]:
    """How many calls a run takes if the model picks none of the records it is shown, and if it picks all."""
    found = desk.search([prompts.excerpt(tickets[0]) for tickets in desk.topics.values()])
    least = picked = 0
    for (topic, tickets), records in zip(desk.topics.items(), found, strict=True):
        shown = min(RECORDS_PER_TOPIC, len({*records, *desk.entries_for_duplicates(topic)}))
        # A claim is written, digested, read for each ticket, and reported.
        per_claim = 3 + len(tickets)
        least += len(tickets) + shown + (per_claim if len(tickets) > 1 else 0)
        picked += shown * per_claim
    return least, least + picked
