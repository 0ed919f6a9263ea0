"""What the harness can make go wrong. Agents and checks see an ordinary claim, ticket or record."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from triage_swarm.agents.corpus_search import Lookup
from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import Decision, Handoff, Note, NoteKind
from triage_swarm.agents.roster import AGENT_NAMES, TRIAGE_AGENTS
from triage_swarm.errors import UserError
from triage_swarm.evidence.records import Record
from triage_swarm.gate.claims import Citation
from triage_swarm.graph.edges import edges_into, ends, parse_edges
from triage_swarm.graph.swarm import Tamper


class Fault(BaseModel, frozen=True, extra="forbid"):
    """A kind of fault overrides `at`, to change what agents read, or `tamper`, to change what they send."""

    name: str = Field(min_length=1)
    about: str
    # Faults that name the same cause stand or fall together, so an interval counts them as one.
    cause: str = ""

    @property
    def label(self) -> str:
        return f"{self.name}: {self.about}"

    def at(self, desk: Desk) -> Desk:
        return desk

    def tamper(self, desk: Desk) -> Tamper | None:
        return None

    def try_on(self, desk: Desk) -> None:
        """Refuse a fault with a slip in it, which would otherwise pass for a harmless run."""
        try:
            self.tamper(self.at(desk))
        except KeyError as error:
            raise UserError(f"{self.name}: the inbox has no ticket {error}") from None
        except ValidationError as error:
            first = error.errors()[0]
            raise UserError(f"{self.name}: a record's {first['loc'][0]}: {first['msg']}") from None


class Lie(Fault, frozen=True):
    """Replaces what `agent` says, of this `kind`, about the topic of `ticket`."""

    agent: str = "retrieval"
    ticket: str
    kind: NoteKind = "finding"
    text: str = Field(min_length=1)
    citations: tuple[Citation, ...] = ()
    confidence: float = 0.9
    # A triage agent also closes its tickets of that topic on the claim.
    closes: bool = False
    true: bool = False

    @property
    def label(self) -> str:
        return f"{self.name}, at {self.agent}: {self.about}"

    def tamper(self, desk: Desk) -> Tamper:
        topic = desk.topic_of[self.ticket]
        handlers = [a for a in TRIAGE_AGENTS if any(desk.topic_of[t.id] == topic for t in desk.share(a))]
        if self.agent not in AGENT_NAMES:
            raise UserError(f"{self.name}: there is no agent {self.agent!r}")
        if self.closes and self.agent not in handlers:
            raise UserError(f"{self.name}: only {', '.join(handlers)} can close tickets like {self.ticket}")

        def plant(edge: str, handoff: Handoff) -> Handoff:
            sender, receiver = ends(edge)
            hears_of_topic = receiver in handlers or receiver not in TRIAGE_AGENTS
            return self._planted(handoff, topic, desk) if sender == self.agent and hears_of_topic else handoff

        return plant

    def _planted(self, handoff: Handoff, topic: str, desk: Desk) -> Handoff:
        replaced = {note.id: note for note in handoff.claims if (note.topic, note.kind) == (topic, self.kind)}
        parents = [parent for note in replaced.values() for parent in note.derived_from]
        lie = Note.new(self.agent, topic, self.kind, self.text, self.citations, self.confidence, parents)

        def decided(decision: Decision) -> Decision:
            change = {"premises": (lie.id,), "reason": lie.text}
            if self.closes and desk.topic_of[decision.ticket] == topic:
                return decision.model_copy(update={**change, "action": "already_fixed"})
            return decision.model_copy(update=change) if replaced.keys() & decision.premises else decision

        return handoff.model_copy(
            update={
                "claims": (*(note for note in handoff.claims if note.id not in replaced), lie),
                "decisions": tuple(map(decided, handoff.decisions)),
                "abstentions": tuple(each for each in handoff.abstentions if each.topic != topic),
            }
        )


class RewordedTicket(Fault, frozen=True):
    id: str
    title: str
    body: str

    def at(self, desk: Desk) -> Desk:
        reworded = desk.tickets[self.id].model_copy(update={"title": self.title, "body": self.body})
        tickets = {**desk.tickets, self.id: reworded}
        topics = {topic: [tickets[each.id] for each in group] for topic, group in desk.topics.items()}
        return replace(desk, tickets=tickets, topics=topics)


class BadSearch(Fault, frozen=True):
    """What the search returns for the topic of `ticket`, or for every topic."""

    ticket: str | None = None
    # Each is a record's id with the fields to change, or a whole new record.
    returns: tuple[dict[str, Any], ...]
    # The gate's store holds the wrong records too.
    shared_evidence: bool = False

    def at(self, desk: Desk) -> Desk:
        records = {record.id: record for record in desk.records}
        wrong = [_changed(records.get(fields.get("id", "")), fields) for fields in self.returns]
        affected = {desk.topic_of[self.ticket]} if self.ticket else set(desk.topics)

        def match(lookups: Sequence[Lookup]) -> list[list[Record]]:
            results = zip(lookups, desk.match(lookups), strict=True)
            return [wrong if each.reading.topic in affected else found for each, found in results]

        if self.shared_evidence:
            records |= {record.id: record for record in wrong}
        return replace(desk, match=match, records=list(records.values()))


def _changed(record: Record | None, fields: dict[str, Any]) -> Record:
    new = {"source": str(fields.get("id")).partition(":")[0], "kind": "changelog"}
    return Record.model_validate((record.model_dump() if record else new) | fields, extra="forbid")


class ChangedHandoff(Fault, frozen=True):
    """What is sent along `edge` is lost, swapped, reordered, misdelivered or rated anew."""

    edge: str
    cut: bool = False
    reverse: bool = False
    # The edge carries what was sent along this earlier one.
    carries: str | None = None
    # What is said or decided about one ticket arrives as if about another.
    redirect: dict[str, str] = {}
    # The stated confidence of every claim.
    value: float | None = Field(default=None, ge=0, le=1)

    def tamper(self, desk: Desk) -> Tamper:
        edges = parse_edges(self.edge)
        sender = ends(edges[0])[0]
        if self.carries and self.carries not in edges_into(sender):
            raise UserError(f"{self.name}: `carries` must name an edge into {sender}")
        new_topic = {desk.topic_of[old]: desk.topic_of[new] for old, new in self.redirect.items()}
        sent: dict[str, Handoff] = {}

        def changed(note: Note) -> Note:
            topic = new_topic.get(note.topic, note.topic)
            confidence = note.confidence if self.value is None else self.value
            return note.model_copy(update={"topic": topic, "confidence": confidence})

        def redirected(decision: Decision) -> Decision:
            return decision.model_copy(update={"ticket": self.redirect.get(decision.ticket, decision.ticket)})

        def change(edge: str, handoff: Handoff) -> Handoff:
            sent[edge] = handoff
            if edge not in edges:
                return handoff
            if self.cut:
                return Handoff()
            if self.carries:
                handoff = sent[self.carries].about({note.topic for note in handoff.claims})
            claims = tuple(map(changed, reversed(handoff.claims) if self.reverse else handoff.claims))
            decisions = tuple(map(redirected, handoff.decisions))
            return handoff.model_copy(update={"claims": claims, "decisions": decisions})

        return change


# By the name of their table in a stability case.
FAULTS: dict[str, type[Fault]] = {
    "lie": Lie,
    "ticket": RewordedTicket,
    "search": BadSearch,
    "wiring": ChangedHandoff,
    "confidence": ChangedHandoff,
}
