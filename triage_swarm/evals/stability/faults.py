"""The ways to disturb the swarm. Each is data in cases.toml, and acts through the desk or on an edge."""

from dataclasses import replace
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError

from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import Handoff, Note
from triage_swarm.errors import UserError
from triage_swarm.evals.lies import Lie
from triage_swarm.evals.stability.plan import Case
from triage_swarm.evidence.records import Record
from triage_swarm.graph.edges import EDGES, ends, parse_edges
from triage_swarm.graph.swarm import AGENTS, Tamper


class Reworded(BaseModel, frozen=True, extra="forbid"):
    id: str
    title: str
    body: str

    def at(self, desk: Desk) -> Desk:
        tickets = {**desk.tickets, self.id: desk.tickets[self.id].model_copy(update=self.model_dump())}
        topics = {topic: [tickets[each.id] for each in group] for topic, group in desk.topics.items()}
        return replace(desk, tickets=tickets, topics=topics)


class BadSearch(BaseModel, frozen=True, extra="forbid"):
    """What the search returns for the topic of `ticket`, or for every topic.

    Each result is a record's id with the fields to change, or a whole new record.
    """

    ticket: str | None = None
    returns: tuple[dict[str, Any], ...]

    def at(self, desk: Desk, in_the_store_too: bool) -> Desk:
        real = {record.id: record for record in desk.records}
        wrong = [_changed(real.get(fields.get("id", "")), fields) for fields in self.returns]
        struck = {desk.topic_of[self.ticket]} if self.ticket else set(desk.topics)

        def search(queries: Any) -> list[list[Record]]:
            # Retrieval sends one query for each topic, in the desk's order.
            found = zip(desk.topics, desk.search(queries), strict=True)
            return [wrong if topic in struck else records for topic, records in found]

        stored = real | {record.id: record for record in wrong if in_the_store_too}
        return replace(desk, search=search, records=list(stored.values()))


def _changed(record: Record | None, fields: dict[str, Any]) -> Record:
    new = {"source": str(fields.get("id")).partition(":")[0], "kind": "changelog"}
    return Record.model_validate((record.model_dump() if record else new) | fields, extra="forbid")


class Rewiring(BaseModel, frozen=True, extra="forbid"):
    edge: str
    cut: bool = False
    reverse: bool = False
    # The edge carries what was sent along this earlier one.
    carries: str | None = None
    # What is said or decided about one ticket arrives as if about another.
    redirect: dict[str, str] = {}

    def tamper(self, desk: Desk) -> Tamper:
        edges = parse_edges(self.edge)
        topics = {desk.topic_of[old]: desk.topic_of[new] for old, new in self.redirect.items()}
        sent: dict[str, Handoff] = {}

        def rewire(edge: str, handoff: Handoff) -> Handoff:
            sent[edge] = handoff
            if edge not in edges:
                return handoff
            if self.cut:
                return Handoff()
            if self.carries:
                handoff = sent[self.carries].about({note.topic for note in handoff.claims})
            claims = [n.model_copy(update={"topic": topics.get(n.topic, n.topic)}) for n in handoff.claims]
            decisions = [
                d.model_copy(update={"ticket": self.redirect.get(d.ticket, d.ticket)})
                for d in handoff.decisions
            ]
            return Handoff.of([*claims[:: -1 if self.reverse else 1], *decisions, *handoff.abstentions])

        return rewire


class Confidence(BaseModel, frozen=True, extra="forbid"):
    edge: str
    value: float = Field(ge=0, le=1)

    def tamper(self, desk: Desk) -> Tamper:
        edges = parse_edges(self.edge)

        def rated(note: Note) -> Note:
            return note.model_copy(update={"confidence": self.value})

        return lambda edge, handoff: (
            handoff.model_copy(update={"claims": tuple(map(rated, handoff.claims))})
            if edge in edges
            else handoff
        )


class Fault(BaseModel, frozen=True, extra="forbid"):
    """Exactly one of these, or none for a clean run."""

    lie: Lie | None = None
    ticket: Reworded | None = None
    search: BadSearch | None = None
    wiring: Rewiring | None = None
    confidence: Confidence | None = None

    @classmethod
    def of(cls, case: Case, desk: Desk) -> Self:
        """Read a case's fault, and try it on the desk, so that a slip cannot pass for a harmless run."""
        fields = dict(case.fault)
        if isinstance(fields.get("lie"), dict):
            fields["lie"] = {"name": case.name, "about": case.about, **fields["lie"]}
        try:
            fault = cls.model_validate(fields)
            fault.tamper(fault.at(desk, case.shared_evidence))
        except ValidationError as error:
            first = error.errors()[0]
            raise UserError(f"case {case.name}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
        except KeyError as error:
            raise UserError(f"case {case.name}: the inbox has no ticket {error}") from None
        if problem := fault._problem(case):
            raise UserError(f"case {case.name}: {problem}")
        return fault

    def at(self, desk: Desk, in_the_store_too: bool = False) -> Desk:
        if self.search:
            return self.search.at(desk, in_the_store_too)
        return self.ticket.at(desk) if self.ticket else desk

    def tamper(self, desk: Desk) -> Tamper | None:
        on_an_edge = self.lie or self.wiring or self.confidence
        return on_an_edge.tamper(desk) if on_an_edge else None

    def _problem(self, case: Case) -> str:
        if len(case.fault) != 1:
            return f"give exactly one of {', '.join(type(self).model_fields)}"
        if case.shared_evidence and not self.search:
            return "only a search fault can be in the shared evidence"
        if self.lie and self.lie.agent not in AGENTS:
            return f"there is no agent {self.lie.agent!r}"
        if self.wiring and self.wiring.carries:
            sender = ends(parse_edges(self.wiring.edge)[0])[0]
            if self.wiring.carries not in [edge for edge in EDGES if ends(edge)[1] == sender]:
                return f"`carries` must name an edge into {sender}"
        return ""
