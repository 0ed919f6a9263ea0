"""What every agent may read directly: source records, and ids made by code. No agent's words are here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from triage_swarm.agents.corpus_search import CorpusSearch, Lookup
from triage_swarm.agents.handoff import Decision, Reading
from triage_swarm.agents.roster import TRIAGE_AGENTS
from triage_swarm.agents.routing import Queues
from triage_swarm.agents.ticket_judge import TicketJudge
from triage_swarm.evidence.embeddings import Embedder
from triage_swarm.evidence.index import EmbeddedTexts
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.sightings import Sighting
from triage_swarm.evidence.similar import Candidate, nearest_tickets
from triage_swarm.evidence.source_records import SourceRecords
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.evidence.topics import group_topics
from triage_swarm.evidence.vectors import Location

NEIGHBOURS = 10

RecordSearch = Callable[[Sequence[str]], list[list[Record]]]


@dataclass(frozen=True)
class Desk(SourceRecords):
    topics: Mapping[str, Sequence[Ticket]]
    history: Mapping[str, Ticket]
    # For each new ticket, the most similar past tickets, best first.
    neighbours: Mapping[str, Sequence[Candidate]]
    # The records nearest to each of some texts, and those that are about each of some tickets.
    search: RecordSearch
    match: Callable[[Sequence[Lookup]], list[list[Record]]]
    embed: Callable[[Sequence[str]], EmbeddedTexts]
    judge: TicketJudge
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

    def lookup(self, ticket: Ticket, reading: Reading | None) -> Lookup:
        neighbours = self.neighbours[ticket.id]
        originals = [near.id for near in neighbours if near.likely or near.possible_regression]
        return Lookup(ticket, reading or self.unread(ticket), tuple(originals))

    def unread(self, ticket: Ticket) -> Reading:
        """What code alone can tell of a ticket. It stands in where intake's reading does not arrive."""
        emergency = self.queues.emergency_in(ticket)
        return Reading(ticket=ticket.id, topic=self.topic_of[ticket.id], emergency=emergency)

    def left_open(
        self, ticket: Ticket, author: str, reading: Reading, queue: str = "", priority: str = ""
    ) -> Decision:
        """Escalate a ticket, with the queue and priority that the hard rules leave it."""
        queue, priority, rules = self.queues.apply_rules(ticket, queue, priority, reading.emergency)
        return Decision(
            ticket=ticket.id,
            author=author,
            queue=queue,
            priority=priority,
            action="escalate",
            reason=" ".join(f"Hard rule: {rule}." for rule in rules),
            reading=reading,
            urgent=next(iter(rules), ""),
        )


def open_desk(
    tickets: Sequence[Ticket],
    records: Sequence[Record],
    history: Sequence[Ticket],
    queues: Queues,
    embedder: Embedder,
    index_location: Location = None,
    judge: TicketJudge | None = None,
) -> Desk:
    judge = judge or TicketJudge()
    search = CorpusSearch(records, embedder, judge, index_location)
    groups = sorted(group_topics(tickets, embedder, index_location), key=len, reverse=True)
    return Desk(
        topics={f"topic-{number}": group for number, group in enumerate(groups, 1)},
        tickets={ticket.id: ticket for ticket in tickets},
        records=records,
        history={ticket.id: ticket for ticket in history},
        neighbours=nearest_tickets(tickets, history, embedder, NEIGHBOURS, index_location),
        search=search.related,
        match=search.about,
        embed=lambda texts: EmbeddedTexts(texts, embedder, index_location),
        judge=judge,
        queues=queues,
    )
