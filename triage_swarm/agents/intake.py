"""Intake reads each ticket once. It also counts each topic's tickets, and says what they have in common."""

from triage_swarm.agents import prompts
from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import Abstention, Handoff, Inbox, Note, Reading
from triage_swarm.agents.model import Model, ModelFault
from triage_swarm.agents.writing import each, write
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.gate.claims import Citation

PROBLEM_CHARACTERS = 200


def intake(name: str, inbox: Inbox, desk: Desk, model: Model) -> Handoff:
    def read(ticket: Ticket) -> Reading:
        unread = desk.unread(ticket)
        try:
            form = model.ask(name, prompts.read_ticket(ticket), prompts.TicketForm)
        except ModelFault as fault:
            return unread.model_copy(update={"failure": f"Needs a person: {fault}."})
        facts = form.model_dump() | {
            "problem": prompts.one_line(form.problem, PROBLEM_CHARACTERS),
            "platform": "" if form.platform == "unknown" else form.platform,
            "emergency": unread.emergency if form.emergency == "none" else form.emergency,
        }
        return unread.model_copy(update=facts)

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

    readings = each(read, desk.tickets.values())
    shared = [topic for topic, tickets in desk.topics.items() if len(tickets) > 1]
    descriptions = [note for notes in each(describe, shared) for note in notes]
    return Handoff.of([*descriptions, *readings])
