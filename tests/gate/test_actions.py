from typing import Literal

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from tests.gate.scripted import FACT, FALSE, LOOK_UP, THREAD, WordForWord, both_ways, call, chat, last_text
from triage_swarm.gate import GateMiddleware, Unsupported
from triage_swarm.gate.replies.policy import WITHHELD

ASKED = {"messages": [("user", "Refund order B-7 to ann@example.com. It never came at all.")]}
GOOD = {"order": "B-7", "amount": 40, "reason": FACT}


def desk(*replies, saver=None, **options):
    refunds = []

    def look_up(order: str) -> str:
        """Look an order up."""
        return f"{FACT} The amount for B-7 is 40. The amount for B-70 is 1,250.50. Card: X-1."

    def refund(
        order: str,
        amount: float,
        reason: str,
        to: str = "card",
        speed: Literal["slow", "fast"] = "slow",
        notify: bool = False,
    ) -> str:
        """Refund an order."""
        refunds.append(amount)
        return f"Refunded. Reason: {reason}"

    gate = GateMiddleware(WordForWord(), **{"actions": ["refund"], **options})
    return create_agent(chat(*replies), [look_up, refund], middleware=[gate], checkpointer=saver), refunds


@both_ways
@pytest.mark.parametrize(
    "more",
    [
        {},
        {"amount": 40.0},
        {"to": "ann@example.com"},
        {"to": "X-1"},
        {"to": "card", "speed": "fast", "notify": True},
    ],
)
def test_a_supported_call_runs(run, more):
    app, refunds = desk(LOOK_UP, call("refund", **GOOD | more), "Done!")
    assert last_text(run(app, ASKED)) == "Done!"
    assert refunds == [40]


@both_ways
@pytest.mark.parametrize(
    "wrong",
    [
        {"reason": FALSE},
        {"reason": "damaged"},
        {"reason": "It never came at all."},
        {"amount": 400},
        {"amount": 7},
        {"amount": 1250.5},
        {"order": "B-8"},
        {"order": "B"},
        {"to": "example.com"},
    ],
)
def test_an_unsupported_call_is_refused_and_may_be_put_right(run, wrong):
    app, refunds = desk(LOOK_UP, call("refund", **GOOD | wrong), call("refund", **GOOD), "Done!")
    results = [each for each in run(app, ASKED)["messages"] if isinstance(each, ToolMessage)]
    assert [result.status for result in results] == ["success", "error", "success"]
    assert refunds == [40]


def test_a_call_cannot_rest_on_one_made_beside_it():
    together = AIMessage("", tool_calls=[*LOOK_UP.tool_calls, *call("refund", **GOOD).tool_calls])
    app, refunds = desk(together, "Sorry!")
    app.invoke(ASKED)
    assert refunds == []


def test_a_refusal_is_no_evidence_for_what_it_quotes():
    app, _ = desk(LOOK_UP, call("refund", **GOOD | {"reason": FALSE}), FALSE)
    assert last_text(app.invoke(ASKED)) == WITHHELD


def test_a_model_that_keeps_asking_is_stopped_and_every_call_has_its_result():
    app, refunds = desk(call("refund", **GOOD))
    messages = app.invoke(ASKED)["messages"]
    assert [each.type for each in messages] == ["human", *["ai", "tool"] * 3, "ai"]
    assert (messages[-1].text, refunds) == (WITHHELD, [])


def test_an_ignored_argument_is_not_checked():
    app, refunds = desk(LOOK_UP, call("refund", **GOOD | {"reason": FALSE}), "Done!", ignore="reason")
    app.invoke(ASKED)
    assert refunds == [40]


def test_a_refused_call_can_raise():
    app, _ = desk(call("refund", **GOOD), on_fail="raise")
    with pytest.raises(Unsupported, match="model:refund"):
        app.invoke(ASKED)


@both_ways
@pytest.mark.parametrize(("answer", "made"), [(True, [40]), (False, [])])
def test_a_person_can_decide_on_a_call(run, answer, made):
    app, refunds = desk(call("refund", **GOOD), "Bye!", saver=InMemorySaver(), on_fail="interrupt", retries=0)
    assert run(app, ASKED, THREAD)["__interrupt__"][0].value["edge"] == "model:refund"
    assert refunds == []
    assert last_text(run(app, Command(resume=answer), THREAD)) == "Bye!"
    assert refunds == made


def test_a_misspelt_action_stops_the_run_before_any_tool():
    app, refunds = desk(call("refund", **GOOD), actions="refunds")
    with pytest.raises(ValueError, match="'refunds', but the agent's tools are: look_up, refund"):
        app.invoke(ASKED)
    assert refunds == []
