"""The orchestrator writes the end-of-day report, a line for each distinct claim the triage agents sent."""

from collections import defaultdict

from triage_swarm.agents import prompts
from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import Handoff, Inbox, Note
from triage_swarm.agents.model import Model
from triage_swarm.agents.writing import each, restate


def orchestrator(name: str, inbox: Inbox, desk: Desk, model: Model) -> Handoff:
    copies: dict[tuple[str, str], list[Note]] = defaultdict(list)
    for received in inbox.values():
        for note in received.claims:
            copies[note.topic, note.text].append(note)
    lines = each(lambda same: restate(name, model, prompts.report_line, same), copies.values())
    return Handoff.of([*lines, *(item for received in inbox.values() for item in received.abstentions)])
