"""The summarizer writes the morning digest, a line for each claim that reached it."""

from triage_swarm.agents import prompts
from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import Handoff, Inbox
from triage_swarm.agents.model import Model
from triage_swarm.agents.writing import each, restate


def summarizer(name: str, inbox: Inbox, desk: Desk, model: Model) -> Handoff:
    received = Handoff.merged(inbox)
    lines = each(lambda note: restate(name, model, prompts.digest_line, [note]), received.claims)
    return Handoff.of([*lines, *received.abstentions, *received.readings])
