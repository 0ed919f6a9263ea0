"""The steps that several agents share: word a claim, and work through a list without losing any of it."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from langchain_core.runnables.config import ContextThreadPoolExecutor

from triage_swarm.agents import prompts
from triage_swarm.agents.handoff import Abstention, Note, NoteKind
from triage_swarm.agents.model import Model, ModelFault, Prompt
from triage_swarm.gate.claims import Citation

CONFIDENCE = {"low": 0.3, "medium": 0.6, "high": 0.9}
WORKERS = 16

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")


def write(
    agent: str,
    model: Model,
    prompt: Prompt,
    topic: str,
    kind: NoteKind,
    citations: Iterable[Citation],
    derived_from: Sequence[str] = (),
) -> Note | Abstention:
    try:
        reply = model.ask(agent, prompt, prompts.Statement)
    except ModelFault as fault:
        return gave_up(agent, topic, fault)
    text = " ".join(reply.sentence.split())
    return Note.new(agent, topic, kind, text, citations, CONFIDENCE[reply.confidence], derived_from)


def restate(
    agent: str, model: Model, prompt: Callable[[str], Prompt], copies: Sequence[Note]
) -> Note | Abstention:
    """Put one claim in the agent's own words. The model sees only the text; code carries the citations."""
    note, parents = copies[0], [copy.id for copy in copies]
    citations = [citation for copy in copies for citation in copy.citations]
    if note.kind == "count":
        return Note.new(agent, note.topic, "count", note.text, citations, derived_from=parents)
    return write(agent, model, prompt(note.text), note.topic, note.kind, citations, parents)


def says_yes(agent: str, model: Model, prompt: Prompt) -> bool:
    return model.ask(agent, prompt, prompts.YesNo).answer == "yes"


def gave_up(agent: str, topic: str, fault: ModelFault) -> Abstention:
    return Abstention(author=agent, topic=topic, text=f"Needs a person: {fault}.", needs_person=True)


def each(work: Callable[[ItemT], ResultT], items: Iterable[ItemT]) -> list[ResultT]:
    """Map in threads, keeping the order. The model, not this pool, bounds the calls in flight."""
    with ContextThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(work, list(items)))
