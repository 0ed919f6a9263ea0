"""A museum's audio guide, with an evidence gate between its writer and its narrator.

    look_up -> write -> (gate) -> narrate

The museum is fictional. With OPENAI_BASE_URL, OPENAI_API_KEY and a model's name:

    python examples/museum_guide.py MODEL "Who built the orrery?"
"""

import sys
from collections.abc import Callable, Sequence
from typing import TypedDict

from langchain_core.language_models import BaseChatModel
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from pydantic import BaseModel

from triage_swarm.evidence.lexical import TermIndex
from triage_swarm.gate import Citation, Claim, Crossing, EdgeCheck, Gate, MemoryStore, Record, gate_edge

LABELS = {
    "orrery": "The brass orrery was built by Ines Valcourt in 1788. It shows six planets.",
    "loom": "The silk loom was given to the museum in 1921. It weighs 340 kg and still works.",
    "bell": "The harbour bell cracked during a storm in 1903. It has not been rung since.",
    "map": "The sea map is painted on calfskin. Nobody knows who drew it.",
}
CATALOGUE = [Record(id=name, source="catalogue", text=text) for name, text in LABELS.items()]

Writer = Callable[[str, Sequence[Record]], list[Claim]]


class Tour(TypedDict, total=False):
    question: str
    exhibits: list[Record]
    claims: list[Claim]
    verdicts: list[Crossing]
    script: str


class Fact(BaseModel):
    sentence: str
    exhibit: str


class Facts(BaseModel):
    facts: list[Fact]


def chat_writer(chat_model: BaseChatModel) -> Writer:
    def write(question: str, exhibits: Sequence[Record]) -> list[Claim]:
        labels = "\n".join(f"{exhibit.id}: {exhibit.text}" for exhibit in exhibits)
        reply = chat_model.with_structured_output(Facts).invoke(
            [
                ("system", "Answer the visitor in up to three facts. Give each the id of its exhibit."),
                ("user", f"{labels}\n\nVisitor: {question}"),
            ]
        )
        facts = Facts.model_validate(reply).facts
        return [Claim(text=fact.sentence, citations=(Citation(source=fact.exhibit),)) for fact in facts]

    return write


def look_up(state: Tour) -> Tour:
    scores = TermIndex(exhibit.text for exhibit in CATALOGUE).cosines(state["question"])
    return {"exhibits": [exhibit for exhibit, score in zip(CATALOGUE, scores, strict=True) if score > 0]}


def narrate(state: Tour) -> Tour:
    return {"script": " ".join(claim.text for claim in state["claims"]) or "Our catalogue does not say."}


def build_guide(writer: Writer, check: EdgeCheck | None) -> CompiledStateGraph[Tour]:
    """With no `check`, the narrator repeats whatever the writer says."""
    builder = StateGraph(Tour)
    builder.add_node("look_up", look_up)
    builder.add_node("write", lambda state: {"claims": writer(state["question"], state["exhibits"])})
    builder.add_node("narrate", narrate)
    builder.add_edge(START, "look_up").add_edge("look_up", "write").add_edge("write", "narrate")
    if check is not None:
        gate_edge(builder, "write", "narrate", check)
    return builder.compile()


if __name__ == "__main__":
    from langchain_openai import ChatOpenAI

    if len(sys.argv) != 3:
        sys.exit(__doc__)
    guide = build_guide(chat_writer(ChatOpenAI(model=sys.argv[1], timeout=120)), Gate(MemoryStore(CATALOGUE)))
    finished = guide.invoke({"question": sys.argv[2]})
    for crossing in finished["verdicts"]:
        print(
            "passed " if crossing.verdict.passed else "blocked", crossing.claim.text, crossing.verdict.reason
        )
    print(finished["script"])
