"""The orchestrator writes the end-of-day report, a line for each distinct claim the triage agents sent."""

from collections import defaultdict

from triage_swarm.agents import prompts
from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import Abstention, Handoff, Inbox, Note
from triage_swarm.agents.model import Model
from triage_swarm.agents.writing import each, restate


def orchestrator(name: str, inbox: Inbox, desk: Desk, model: Model) -> Handoff:
    copies: dict[tuple[str, str], list[Note]] = defaultdict(list)
    for received in inbox.values():
        for note in received.claims:
            copies[note.topic, note.text].append(note)

    def report_line(same: list[Note]) -> Note | Abstention:
        # A line about one ticket has nothing to be merged with, and is not worth another call.
        if len(desk.topics[same[0].topic]) == 1:
            return same[0].passed_on(name)
        return restate(name, model, prompts.report_line, same)

    lines = each(report_line, copies.values())
    return Handoff.of([*lines, *(item for received in inbox.values() for item in received.abstentions)])
