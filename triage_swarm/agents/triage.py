"""A triage agent routes its share of the tickets, and acts on what the digest says about each."""

from collections import Counter, defaultdict

from triage_swarm.agents import prompts
from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import Abstention, Decision, Handoff, Inbox, Note
from triage_swarm.agents.model import Model, ModelFault
from triage_swarm.agents.writing import each, says_yes
from triage_swarm.evidence.tickets import Ticket


def triage(name: str, inbox: Inbox, desk: Desk, model: Model) -> Handoff:
    received = Handoff.merged(inbox)
    digest: list[Note | Abstention] = [
        *(note.passed_on(name) for note in received.claims),
        *received.abstentions,
    ]
    by_topic: dict[str, list[Note | Abstention]] = defaultdict(list)
    for item in digest:
        by_topic[item.topic].append(item)

    def decide(ticket: Ticket) -> Decision:
        lines = Handoff.of(by_topic[desk.topic_of[ticket.id]])
        problems = [abstention.text for abstention in lines.abstentions if abstention.needs_person]
        queue = priority = ""
        settled_by: list[Note] = []
        try:
            queue, priority = route(name, ticket, desk, model)
            settled_by = [line for line in lines.claims if settles(name, line, ticket, model)]
        except ModelFault as fault:
            problems.append(f"Needs a person: {fault}.")
        queue, priority, rules = desk.queues.apply_rules(ticket, queue, priority)
        problems += [f"Hard rule: {rule}." for rule in rules]

        base = {"ticket": ticket.id, "author": name, "queue": queue, "priority": priority}
        if problems:
            return Decision(**base, action="escalate", reason=" ".join(problems), premises=())
        if settled_by:
            line = min(settled_by, key=lambda line: ("finding", "advice", "description").index(line.kind))
            if line.kind == "advice":
                return Decision(**base, action="answer", reason=line.text, premises=(line.id,))
            return Decision(**base, action="already_fixed", reason=line.text, premises=(line.id,))
        if fixed := [near.id for near in desk.neighbours[ticket.id] if near.possible_regression]:
            reason = f"Reads like {fixed[0]}, which was marked as fixed."
            return Decision(**base, action="escalate", reason=reason, premises=())
        if likely := [near.id for near in desk.neighbours[ticket.id] if near.likely]:
            return Decision(
                **base, action="suggest_duplicate", reason=f"Reads like {likely[0]}.", premises=()
            )
        return Decision(**base, action="escalate", reason="No known fix or answer.", premises=())

    return Handoff.of([*digest, *each(decide, desk.share(name))])


def route(name: str, ticket: Ticket, desk: Desk, model: Model) -> tuple[str, str]:
    queues, priorities = desk.queues.queues, desk.queues.priorities
    past = [desk.history[near.via or near.id] for near in desk.neighbours[ticket.id]]
    prompt = prompts.route(
        ticket,
        queues,
        priorities,
        Counter(queue for old in past for queue in old.queues if queue in queues),
        Counter(old.priority for old in past if old.priority in priorities),
    )
    reply = model.ask(name, prompt, prompts.routing_form(tuple(queues), tuple(priorities))).model_dump()
    return reply["queue"], reply["priority"]


def settles(name: str, line: Note, ticket: Ticket, model: Model) -> bool:
    """Whether the line, taken at its word, answers the ticket or says that its fault is fixed."""
    question = prompts.helps if line.kind == "advice" else prompts.is_fixed
    return line.kind != "count" and says_yes(name, model, question(prompts.excerpt(ticket), line.text))
