"""Intake counts the tickets of each topic, and has the model say what they have in common."""

from triage_swarm.agents import prompts
from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import Abstention, Handoff, Inbox, Note
from triage_swarm.agents.model import Model
from triage_swarm.agents.writing import each, write
from triage_swarm.gate.claims import Citation


def intake(name: str, inbox: Inbox, desk: Desk, model: Model) -> Handoff:
    def describe(topic: str) -> list[Note | Abstention]:
        tickets = desk.topics[topic]
        cited = [Citation(source=ticket.id) for ticket in tickets]
        return [
            # A claim of its own, so that a spike survives when its explanation is blocked.
            Note.new(name, topic, "count", f"{len(tickets)} tickets report this.", cited),
            write(
                name, model, prompts.describe(tickets), topic, "description", cited[: prompts.TICKETS_SHOWN]
            ),
        ]

    shared = [topic for topic, tickets in desk.topics.items() if len(tickets) > 1]
    return Handoff.of(note for notes in each(describe, shared) for note in notes)
