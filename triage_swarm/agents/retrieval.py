"""Retrieval searches the corpus for each topic. The model picks which records to cite, and words them."""

from triage_swarm.agents import prompts
from triage_swarm.agents.desk import RECORDS_PER_TOPIC, Desk
from triage_swarm.agents.handoff import Abstention, Handoff, Inbox, Note, NoteKind
from triage_swarm.agents.model import Model, ModelFault
from triage_swarm.agents.writing import each, gave_up, says_yes, write
from triage_swarm.evidence.records import Record
from triage_swarm.gate.claims import Citation


def retrieval(name: str, inbox: Inbox, desk: Desk, model: Model) -> Handoff:
    received = Handoff.merged(inbox)
    problems = {topic: prompts.excerpt(tickets[0]) for topic, tickets in desk.topics.items()}
    problems |= {note.topic: note.text for note in received.claims if note.kind == "description"}
    found = dict(zip(problems, desk.search(list(problems.values())), strict=True))

    def is_relevant(record: Record, problem: str) -> bool:
        question = prompts.helps if record.kind == "page" else prompts.same_fault
        return says_yes(name, model, question(problem, record.text))

    def state(record: Record, topic: str) -> Note | Abstention:
        kind: NoteKind = "advice" if record.kind == "page" else "finding"
        return write(name, model, prompts.state_record(record), topic, kind, [Citation(source=record.id)])

    def look_into(topic: str) -> list[Note | Abstention]:
        records = list(dict.fromkeys([*desk.entries_for_duplicates(topic), *found[topic]]))
        try:
            chosen = [
                record for record in records[:RECORDS_PER_TOPIC] if is_relevant(record, problems[topic])
            ]
        except ModelFault as fault:
            return [gave_up(name, topic, fault)]
        nothing = Abstention(author=name, topic=topic, text="Nothing found in the corpus.")
        return [state(record, topic) for record in chosen] or [nothing]

    passed_on = [note.passed_on(name) for note in received.claims]
    findings = [note for notes in each(look_into, desk.topics) for note in notes]
    return Handoff.of([*passed_on, *findings, *received.abstentions])
