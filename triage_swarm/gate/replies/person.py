"""Pause a run for a person's decision."""

from collections.abc import Callable
from typing import Any, TypedDict

from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

from triage_swarm.gate.crossing import Crossing


class Reviewed(TypedDict):
    """A node's output, every try that was checked, and those that wait for a person."""

    output: Any
    crossings: list[Crossing]
    held: list[Crossing]


def ask(crossing: Crossing) -> bool | str:
    """The person resumes with True to let it through, False to stop it, or text to use instead."""
    question = {"edge": crossing.edge, "text": crossing.claim.text, "reason": crossing.verdict.reason}
    while not isinstance(answer := interrupt(question), bool | str):
        question = {**question, "error": "resume with True, False or the text to send"}
    return answer


def write_then_decide(
    write: Runnable[Any, Reviewed], decide: Callable[[Reviewed], Reviewed]
) -> Runnable[Any, Any]:
    """A resumed node runs again from its top, so a person's yes would go to a reply that they never saw.

    As a step of a subgraph, the writing is checkpointed, and is not done twice.
    """
    builder = StateGraph(Reviewed)
    builder.add_node("write", write).add_node("decide", RunnableLambda(decide))
    return builder.add_edge(START, "write").add_edge("write", "decide").compile()
