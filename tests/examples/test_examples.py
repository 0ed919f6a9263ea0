"""The three examples, with scripted chat models and the real gate."""

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage

from examples import rag, supervisor, support_agent
from tests.gate.scripted import ScriptedChat, both_ways, call, chat, last_text
from triage_swarm.gate import GateMiddleware
from triage_swarm.gate.replies.policy import WITHHELD

pytestmark = pytest.mark.needs_models
LOOK_UP = call("look_up_order", order="B-2003")


class Team(ScriptedChat):
    """The workers run at once, so each is played by what it is asked. The supervisor gets the replies."""

    tool: str = ""

    def bind_tools(self, tools, **_):
        return self.model_copy(update={"tool": tools[0].name})

    def _next(self, messages):
        if not self.tool:
            return super()._next(messages)
        if messages[-1].type == "tool":
            return AIMessage(messages[-1].text)
        return AIMessage("", tool_calls=[{"name": self.tool, "args": {"order": "B-2003"}, "id": self.tool}])


EXAMPLES = {
    "agent": (
        lambda replies: support_agent.build(chat(LOOK_UP, *replies)),
        "Where is order B-2003?",
        "Thanks for asking! Your desk lamp has shipped with DHL. Is there anything else I can help with?",
        "Thanks for asking! Your desk lamp has shipped with FedEx. Is there anything else I can help with?",
    ),
    "supervisor": (
        lambda replies: supervisor.build(Team(replies=replies)),
        "Has order B-2003 shipped, and what did I pay?",
        "Good news! Your order shipped with DHL on 4 March. You paid $42.50 by card. Have a nice day!",
        "Good news! Your order shipped with DHL on 4 March. You paid $24.50 by card. Have a nice day!",
    ),
    "rag": (
        lambda replies: rag.build(chat(*replies)),
        "How many days of leave do I get?",
        "Happy to help! You get 25 days of paid leave a year [1]. Up to 5 unused days carry over [2].",
        "Happy to help! You get 25 days of paid leave a year [1]. All unused days are paid out in cash [2].",
    ),
}


@both_ways
@pytest.mark.parametrize("name", EXAMPLES)
def test_a_true_reply_passes_a_false_one_is_repaired_and_a_stubborn_one_is_withheld(name, run):
    build, question, true, false = EXAMPLES[name]
    scripts = [[true, false], [false, true], [false]]
    sent = [last_text(run(build(replies), {"messages": [("user", question)]})) for replies in scripts]
    assert sent == [true, true, WITHHELD]


@pytest.mark.parametrize(
    ("amount", "reason", "status"),
    [
        (189, "The order was lost in transit.", "success"),
        (42.5, "The order was lost in transit.", "error"),
        (198, "The order was lost in transit.", "error"),
        (189, "The chair arrived broken.", "error"),
    ],
)
def test_a_refund_needs_the_right_amount_and_a_true_reason(amount, reason, status):
    refund = call("refund", order="B-2004", amount=amount, reason=reason)
    agent = support_agent.build(
        chat(LOOK_UP, call("look_up_order", order="B-2004"), refund, "Anything else?")
    )
    messages = agent.invoke({"messages": [("user", "Check B-2003 and B-2004, and refund what is due.")]})[
        "messages"
    ]
    assert (messages[-2].name, messages[-2].status) == ("refund", status)


@pytest.mark.parametrize("reason", ["The order was lost in transit.", "lost"])
def test_what_is_true_of_another_order_is_no_reason(reason):
    refund = call("refund", order="B-2003", amount=42.5, reason=reason)
    model = chat(LOOK_UP, call("look_up_order", order="B-2004"), refund, "Anything else?")
    messages = support_agent.build(model).invoke({"messages": ["Check B-2003 and B-2004."]})["messages"]
    assert (messages[-2].name, messages[-2].status) == ("refund", "error")


def weather(city: str) -> str:
    """Get the weather."""
    return {"Paris": "18°C, sunny", "Rome": "25°C, rain"}[city]


def search_orders(order: str, status: str) -> str:
    """Search the orders."""
    return "No results."


@pytest.mark.parametrize(
    ("reply", "passes"),
    [
        ("It is 18°C and sunny in Paris.", True),
        ("It is 18°C and sunny in Paris [7].", True),
        ("It is sunny in Rome.", False),
        ("Order B-7 has been delivered.", False),
    ],
)
def test_a_calls_arguments_say_what_its_result_is_about_and_no_more(reply, passes):
    calls = [call("weather", city="Paris"), call("weather", city="Rome")]
    model = chat(*calls, call("search_orders", order="B-7", status="delivered"), reply)
    agent = create_agent(model, [weather, search_orders], middleware=[GateMiddleware()])
    assert last_text(agent.invoke({"messages": ["Any news?"]})) == (reply if passes else WITHHELD)
