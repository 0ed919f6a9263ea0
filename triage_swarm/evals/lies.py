"""Injected faults. The harness plants them on an edge; agents and checks see an ordinary claim."""

from pydantic import BaseModel

from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import Abstention, Decision, Handoff, Note, NoteKind
from triage_swarm.agents.roster import TRIAGE_AGENTS
from triage_swarm.gate.claims import Citation
from triage_swarm.graph.edges import ends
from triage_swarm.graph.swarm import Tamper


class Lie(BaseModel, frozen=True, extra="forbid"):
    """Replaces what `agent` says, of this `kind`, about the topic of `ticket`."""

    name: str
    about: str
    agent: str = "retrieval"
    ticket: str
    kind: NoteKind = "finding"
    text: str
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

        def plant(edge: str, handoff: Handoff) -> Handoff:
            sender, receiver = ends(edge)
            hears_of_topic = receiver not in TRIAGE_AGENTS or any(
                desk.topic_of[ticket.id] == topic for ticket in desk.share(receiver)
            )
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

        items: list[Note | Decision | Abstention] = [
            note for note in handoff.claims if note.id not in replaced
        ]
        items += [lie, *map(decided, handoff.decisions)]
        return Handoff.of([*items, *(each for each in handoff.abstentions if each.topic != topic)])
