"""What every agent may read directly: source records, and ids made by code. No agent's words are here."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from triage_swarm.agents.queues import Queues
from triage_swarm.agents.roster import TRIAGE_AGENTS
from triage_swarm.evidence.embeddings import Embedder
from triage_swarm.evidence.index import Index
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.similar import Candidate, group_topics, nearest_tickets
from triage_swarm.evidence.source_records import SourceRecords
from triage_swarm.evidence.spikes import Sighting
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.evidence.vectors import Location

SPIKE_TICKETS = 3
NEIGHBOURS = 10
RECORDS_PER_TOPIC = 3
# Below this cosine a record is not worth a model call.
RELATED = 0.5

Search = Callable[[Sequence[str]], list[list[Record]]]


@dataclass(frozen=True)
class Desk(SourceRecords):
    topics: Mapping[str, Sequence[Ticket]]
    history: Mapping[str, Ticket]
    # For each new ticket, the most similar past tickets, best first.
    neighbours: Mapping[str, Sequence[Candidate]]
    search: Search
    queues: Queues
    # What earlier mornings saw, so that a spike is counted across days.
    earlier: Sequence[Sighting] = ()

    @cached_property
    def topic_of(self) -> dict[str, str]:
        return {ticket.id: topic for topic, tickets in self.topics.items() for ticket in tickets}

    def share(self, agent: str) -> list[Ticket]:
        """Deal the tickets out topic by topic, so that a spike is spread over the triage agents."""
        dealt = [ticket for tickets in self.topics.values() for ticket in tickets]
        return dealt[TRIAGE_AGENTS.index(agent) :: len(TRIAGE_AGENTS)]

    def entries_for_duplicates(self, topic: str) -> list[Record]:
        """Release notes often name a fix only by the id of the ticket that first reported it."""
        matches = [near for ticket in self.topics[topic] for near in self.neighbours[ticket.id]]
        past = [near.id for near in matches if near.likely or near.possible_regression]
        return [record for ticket_id in past for record in self._naming.get(ticket_id, [])]

    @cached_property
    def _naming(self) -> dict[str, list[Record]]:
        naming = defaultdict(list)
        for record in self.records:
            for ticket_id in re.findall(r"\b[A-Z][A-Z0-9]+-\d+\b|(?<=#)\d+", record.text):
                naming[ticket_id].append(record)
        return naming


def open_desk(
    tickets: Sequence[Ticket],
    records: Sequence[Record],
    history: Sequence[Ticket],
    queues: Queues,
    embedder: Embedder,
    index_location: Location = None,
) -> Desk:
    by_id = {record.id: record for record in records}
    prose = [record for record in records if record.kind != "data"]
    texts = {r.id: f"{r.section}: {r.text}" if r.kind == "page" else r.text for r in prose}
    index = Index(texts, embedder, index_location)

    def search(queries: Sequence[str]) -> list[list[Record]]:
        found = index.search(queries, RECORDS_PER_TOPIC)
        return [[by_id[hit.id] for hit in hits if hit.cosine >= RELATED] for hits in found]

    groups = sorted(group_topics(tickets, embedder, index_location), key=len, reverse=True)
    return Desk(
        topics={f"topic-{number}": group for number, group in enumerate(groups, 1)},
        tickets={ticket.id: ticket for ticket in tickets},
        records=records,
        history={ticket.id: ticket for ticket in history},
        neighbours=nearest_tickets(tickets, history, embedder, NEIGHBOURS, index_location),
        search=search,
        queues=queues,
    )
