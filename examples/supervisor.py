"""A supervisor with two workers, who hand back only their last message. The gate is three lines.

The supervisor's answer is checked against the workers' tool results, which travel with those messages.
With OPENAI_BASE_URL, OPENAI_API_KEY and a model's name:

    python examples/supervisor.py MODEL "Has order B-2003 shipped, and what did I pay?"
"""

import sys
from typing import Literal

from langchain.agents import create_agent
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command

from triage_swarm.gate import Gate, gate_edge

PROMPT = "Answer the customer in a sentence or two, from what your colleagues found."


def track_parcel(order: str) -> str:
    """Find where an order is."""
    return "Order B-2003 shipped with DHL on 4 March." if order == "B-2003" else "There is no such order."


def find_invoice(order: str) -> str:
    """Find what was paid for an order."""
    return "Order B-2003 cost $42.50, paid by card." if order == "B-2003" else "There is no such order."


def worker(model, tool):
    agent = create_agent(model, [tool], system_prompt="Use your tool, and report what it says.")
    return lambda state: {"messages": agent.invoke(state)["messages"][-1:]}


def build(model):
    def supervisor(state: MessagesState) -> Command[Literal["shipping", "billing", "__end__"]]:
        if len(state["messages"]) == 1:
            return Command(goto=["shipping", "billing"])
        return Command(
            update={"messages": [model.invoke([("system", PROMPT), *state["messages"]])]}, goto=END
        )

    builder = StateGraph(MessagesState).add_node(supervisor).add_edge(START, "supervisor")
    builder.add_node("shipping", worker(model, track_parcel))
    builder.add_node("billing", worker(model, find_invoice))
    builder.add_edge(["shipping", "billing"], "supervisor")

    gate = Gate()
    gate_edge(builder, ["shipping", "billing"], "supervisor", gate, key="messages")
    gate_edge(builder, "supervisor", END, gate, key="messages")
    return builder.compile()


if __name__ == "__main__":
    from langchain_openai import ChatOpenAI

    if len(sys.argv) != 3:
        sys.exit(__doc__)
    team = build(ChatOpenAI(model=sys.argv[1], timeout=120))
    print(team.invoke({"messages": [("user", sys.argv[2])]})["messages"][-1].text)
