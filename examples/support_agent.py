"""A tool-calling agent for a fictional shop. The gate is one line.

With OPENAI_BASE_URL, OPENAI_API_KEY and a model's name:

    python examples/support_agent.py MODEL "Where is order B-2003?"
"""

import sys

from langchain.agents import create_agent

from triage_swarm.gate import GateMiddleware

ORDERS = {
    "B-2003": {"item": "desk lamp", "status": "shipped", "carrier": "DHL", "total": "$42.50"},
    "B-2004": {"item": "office chair", "status": "lost in transit", "carrier": "UPS", "total": "$189.00"},
}


def look_up_order(order: str) -> dict | str:
    """Get an order's item, status, carrier and total."""
    return {"order": order, **ORDERS[order]} if order in ORDERS else f"There is no order {order}."


def refund(order: str, amount: float, reason: str) -> str:
    """Refund an amount in dollars. Give the reason in one sentence."""
    return f"Refunded ${amount:.2f} for order {order}."


def build(model):
    return create_agent(
        model,
        tools=[look_up_order, refund],
        system_prompt="You help the customers of a shop. Look an order up before you answer. Be brief.",
        middleware=[GateMiddleware(actions=["refund"])],
    )


if __name__ == "__main__":
    from langchain_openai import ChatOpenAI

    if len(sys.argv) != 3:
        sys.exit(__doc__)
    agent = build(ChatOpenAI(model=sys.argv[1], timeout=120))
    print(agent.invoke({"messages": [("user", sys.argv[2])]})["messages"][-1].text)
