"""A triage agent routes its share of the tickets, and acts on what the digest says about each."""

from collections import Counter, defaultdict

from triage_swarm.agents import prompts
from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import Abstention, Decision, Handoff, Inbox, Note, Reading
from triage_swarm.agents.model import Model, ModelFault
from triage_swarm.agents.writing import each, says_yes
from triage_swarm.evidence.tickets import Ticket


def triage(name: str, inbox: Inbox, desk: Desk, model: Model) -> Handoff:
    received = Handoff.merged(inbox)
    readings = {reading.ticket: reading for reading in received.readings}
    digest: list[Note | Abstention] = [
        *(note.passed_on(name) for note in received.claims),
        *received.abstentions,
    ]
    by_topic: dict[str, list[Note | Abstention]] = defaultdict(list)
    for item in digest:
        by_topic[item.topic].append(item)

    def decide(ticket: Ticket) -> Decision:
        reading = readings.get(ticket.id) or desk.unread(ticket)
        lines = Handoff.of(by_topic[desk.topic_of[ticket.id]])
        failures = [abstention.text for abstention in lines.abstentions if abstention.needs_person]
        if reading.failure:
            failures.append(reading.failure)
        queue = priority = ""
        settled_by: list[Note] = []
        try:
            queue, priority = route(name, ticket, reading, desk, model)
            settled_by = [line for line in lines.claims if settles(name, line, ticket, reading, model)]
        except ModelFault as fault:
            failures.append(f"Needs a person: {fault}.")

        decision = desk.left_open(ticket, name, reading, queue, priority)
        if decision.urgent or failures:
            return decision.escalated(" ".join([*failures, decision.reason]).strip())
        if settled_by:
            return closed_on(settled_by, decision)
        return compared_with_history(decision, desk)

    return Handoff.of([*digest, *each(decide, desk.share(name))])


def route(name: str, ticket: Ticket, reading: Reading, desk: Desk, model: Model) -> tuple[str, str]:
    queues, priorities = desk.queues.queues, desk.queues.priorities
    past = [desk.history[near.via or near.id] for near in desk.neighbours[ticket.id]]
    prompt = prompts.route(
        prompts.excerpt(ticket, reading.problem),
        queues,
        priorities,
        Counter(queue for old in past for queue in old.queues if queue in queues),
        Counter(old.priority for old in past if old.priority in priorities),
    )
    reply = model.ask(name, prompt, prompts.routing_form(tuple(queues), tuple(priorities))).model_dump()
    return reply["queue"], reply["priority"]


def settles(name: str, line: Note, ticket: Ticket, reading: Reading, model: Model) -> bool:
    """Whether the line, taken at its word, answers the ticket or says that its fault is fixed."""
    if line.kind == "count":
        return False
    question = prompts.helps if line.kind == "advice" else prompts.is_fixed
    return says_yes(name, model, question(prompts.excerpt(ticket, reading.problem), line.text))


def closed_on(lines: list[Note], decision: Decision) -> Decision:
    line = min(lines, key=lambda line: ("finding", "advice", "description").index(line.kind))
    action = "answer" if line.kind == "advice" else "already_fixed"
    return decision.model_copy(update={"action": action, "reason": line.text, "premises": (line.id,)})


def compared_with_history(decision: Decision, desk: Desk) -> Decision:
    neighbours = desk.neighbours[decision.ticket]
    if fixed := [near.id for near in neighbours if near.possible_regression]:
        reason = f"Reads like {fixed[0]}, which was marked as fixed."
        return decision.model_copy(update={"reason": reason, "follow_up": "possible_regression"})
    if likely := [near.id for near in neighbours if near.likely]:
        return decision.model_copy(
            update={"action": "suggest_duplicate", "reason": f"Reads like {likely[0]}."}
        )
    return decision.escalated("No known fix or answer.")
