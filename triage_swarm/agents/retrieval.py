"""Retrieval searches the corpus for each ticket. The model picks among close matches, and words them."""

from collections import Counter

from triage_swarm.agents import prompts
from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import Abstention, Handoff, Inbox, Note, NoteKind
from triage_swarm.agents.model import Model, ModelFault
from triage_swarm.agents.writing import each, gave_up, write
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.gate.claims import Citation

RECORDS_PER_TOPIC = 3


def retrieval(name: str, inbox: Inbox, desk: Desk, model: Model) -> Handoff:
    received = Handoff.merged(inbox)
    readings = {reading.ticket: reading for reading in received.readings}
    lookups = [desk.lookup(ticket, readings.get(ticket.id)) for ticket in desk.tickets.values()]
    found = dict(zip(desk.tickets, desk.match(lookups), strict=True))

    def pick(ticket: Ticket) -> Record:
        records = found[ticket.id][: len(prompts.LETTERS)]
        if len(records) == 1:
            return records[0]
        letters = prompts.LETTERS[: len(records)]
        reply = model.ask(name, prompts.pick_record(ticket, records), prompts.pick_form(letters))
        return records[letters.index(reply.model_dump()["record"])]

    def state(record: Record, topic: str) -> Note | Abstention:
        kind: NoteKind = "advice" if record.kind == "page" else "finding"
        return write(name, model, prompts.state_record(record), topic, kind, [Citation(source=record.id)])

    def look_into(topic: str) -> list[Note | Abstention]:
        try:
            picked = Counter(pick(ticket) for ticket in desk.topics[topic] if found[ticket.id])
        except ModelFault as fault:
            return [gave_up(name, topic, fault)]
        nothing = Abstention(author=name, topic=topic, text="Nothing found in the corpus.")
        return [state(record, topic) for record, _ in picked.most_common(RECORDS_PER_TOPIC)] or [nothing]

    passed_on = [note.passed_on(name) for note in received.claims]
    findings = [note for notes in each(look_into, desk.topics) for note in notes]
    return Handoff.of([*passed_on, *findings, *received.abstentions, *received.readings])
