"""Search two shelves of a fictional handbook at once, then answer from the `Document`s. The gate is one line.

With OPENAI_BASE_URL, OPENAI_API_KEY and a model's name:

    python examples/rag.py MODEL "How many days of leave do I get?"
"""

import operator
import sys
from typing import Annotated

from langchain_core.documents import Document
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Send

from triage_swarm.gate import Gate, gate_edge

SHELVES = {
    "leave": [
        "Employees get 25 days of paid leave a year.",
        "Up to 5 unused days carry over to the next year.",
    ],
    "travel": ["Hotel costs are repaid up to $140 a night.", "Flights must be booked 14 days ahead."],
}


class State(MessagesState):
    documents: Annotated[list[Document], operator.add]


def to_each_shelf(state: State) -> list[Send]:
    return [Send("search", {"shelf": shelf, "query": state["messages"][-1].text}) for shelf in SHELVES]


def search(task: dict) -> dict:
    words = set(task["query"].lower().split())
    found = [text for text in SHELVES[task["shelf"]] if words & set(text.lower().split())]
    return {"documents": [Document(text, metadata={"source": task["shelf"]}) for text in found]}


def build(model):
    def answer(state: State) -> dict:
        pages = "\n".join(f"[{n}] {page.page_content}" for n, page in enumerate(state["documents"], 1))
        return {"messages": [model.invoke([("system", f"Answer from these:\n{pages}"), *state["messages"]])]}

    builder = StateGraph(State).add_node(search).add_node(answer)
    builder.add_conditional_edges(START, to_each_shelf, ["search"]).add_edge("search", "answer")
    gate_edge(builder, "answer", END, Gate(), key="messages")
    return builder.compile()


if __name__ == "__main__":
    from langchain_openai import ChatOpenAI

    if len(sys.argv) != 3:
        sys.exit(__doc__)
    handbook = build(ChatOpenAI(model=sys.argv[1], timeout=120))
    print(handbook.invoke({"messages": [("user", sys.argv[2])]})["messages"][-1].text)
